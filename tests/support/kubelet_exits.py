"""Settings over which kubelet exits, and their nearest neighbours with which it runs.

tests/cli holds nodeboot to these rows, and tests/node holds the real kubelet to them.
"""

import json
import shlex
from dataclasses import dataclass

import yaml

from tests.support import examples


@dataclass(frozen=True)
class Case:
    settings: str  # kubelet's config as the inside of a YAML map, or flags, or both in that order
    ours: str = ""  # the severity of nodeboot's finding, and some of its words
    kubelets: str = ""  # some of kubelet's last words
    minor: int = 34

    @property
    def config(self):
        return yaml.safe_load("{" + f" {self.settings}".split(" --")[0] + "}")

    @property
    def flags(self):
        _, dashes, rest = f" {self.settings}".partition(" --")
        return shlex.split(dashes + rest)

    def user_data(self, authority):
        base = examples.fill(examples.template("nodeadm"), "https://127.0.0.1:1", authority.base64)
        document = yaml.safe_load(base)
        document["spec"]["kubelet"] = {"config": self.config, "flags": self.flags}
        return json.dumps(document, indent=1).encode()


STATIC = "cpuManagerPolicy: static, cpuManagerPolicyOptions: "
ALPHA = "featureGates: {CPUManagerPolicyAlphaOptions: true}, "
TOPOLOGY = "topologyManagerPolicy: restricted, topologyManagerPolicyOptions: "
# With the 100Mi of evictionHard, this reserves 1536Mi.
MEMORY = "memoryManagerPolicy: Static, kubeReserved: {memory: 1Gi}, systemReserved: {memory: 412Mi}"
ON_NODE_0 = ", reservedMemory: [{numaNode: 0, limits: {%s}}]"

EXITS = [
    Case("allowedUnsafeSysctls: [vm.max_map_count]", "error: vm.max_map_count", "namespaced"),
    Case("--allowed-unsafe-sysctls=net.*,kernel.*", "error: 'kernel.*'", "namespaced"),
    Case("allowedUnsafeSysctls: ['net*']", "error: 'net*'", "namespaced"),
    Case("allowedUnsafeSysctls: [net.core.somaxconn=9]", "error: must be a name", "match regex"),
    Case("memorySwap: {swapBehavior: UnlimitedSwap}", "error: UnlimitedSwap", "swapBehavior", 30),
    Case("featureGates: {NodeSwap: true}, memorySwap: {swapBehavior: NoSwap}",
         "error: before kubelet 1.30", "swapBehavior", 29),

    Case("reservedSystemCPUs: '0,4000-4001'", "warning: CPU 4001", "not a subset"),
    Case("--reserved-cpus=1-0", "error: a set of CPUs", "invalid range"),
    Case("systemReserved: {cpu: '5000'}", "warning: CPUs are reserved", "Node Allocatable"),
    Case("systemReserved: {memory: 100Ti}", "warning: of memory", "Node Allocatable"),
    Case("evictionHard: {memory.available: 99.9%}", "warning: of memory", "Node Allocatable"),
    Case("--cpu-manager-policy=static --kube-reserved=memory=1Gi", "error: needs some CPU",
         "reserved CPU"),
    Case("cpuManagerPolicyOptions: {full-pcpus-only: 'true'}", "error: to be static",
         "None policy"),
    Case(STATIC + "{full-pcpu-only: 'true'}", "error: no option", "unknown CPU Manager"),
    Case(STATIC + "{full-pcpus-only: 'yes'}", "error: true or false", "bad value"),
    Case(STATIC + "{align-by-socket: 'true'}", "error: CPUManagerPolicyAlphaOptions",
         "Alpha-level"),
    Case(STATIC + "{strict-cpu-reservation: 'true'}", "error: AlphaOptions", "Alpha-level", 32),
    Case(ALPHA + STATIC + "{prefer-align-cpus-by-uncorecache: 'true'}", "error: no option",
         "unknown CPU Manager", 31),
    Case(ALPHA + STATIC + "{distribute-cpus-across-cores: 'true', full-pcpus-only: 'true'}",
         "error: cannot both be on", "at the same time"),
    Case(ALPHA + STATIC + "{align-by-socket: 'true'}, topologyManagerPolicy: single-numa-node",
         "error: single-numa-node", "incompatible"),
    Case(TOPOLOGY + "{max-allowable-numa-nodes: '4'}", "error: at least 8", "minimum value"),
    Case("--topology-manager-policy=best-effort --topology-manager-policy-options=closest=true",
         "error: no option 'closest'", "unknown Topology Manager"),

    Case(MEMORY, "error: needs reservedMemory", "not equal"),
    Case(MEMORY + ON_NODE_0 % "memory: 1Gi", "warning: has to be 1536Mi", "not equal"),
    Case(MEMORY + " --reserved-memory=0:memory=1536Mi --eviction-hard=nodefs.available<5%",
         "warning: has to be 1436Mi", "not equal"),
    Case(MEMORY + ON_NODE_0 % "memory: 1536Mi" + ", evictionHard: {memory.available: 5%}",
         "warning: a percentage", "not equal"),
    Case(MEMORY + ON_NODE_0 % "memory: 1536Mi, hugepages-2Mi: 4Mi", "warning: hugepages-2Mi",
         "not equal"),
    Case(MEMORY + " --reserved-memory=0:memory=1Gi;999:memory=512Mi", "warning: NUMA node 999",
         "does not exist"),
    Case(MEMORY + " --reserved-memory=0:memory=1.5Gi", "error: has a fraction", "int64"),
    Case("--reserved-memory=0:memory=1Gi --reserved-memory=0:memory=2Gi", "error: twice",
         "duplicate"),
    Case("--reserved-memory=memory=1Gi", "error: must be written as", "incorrect format"),
    Case("reservedMemory: [{limits: {cpu: '1'}}]", "error: neither memory", "not supported"),
    Case("reservedMemory: [{limits: {memory: '0'}}]", "error: is zero", "may not be zero"),

    Case("evictionHard: {memory.available: 0Mi}", "error: cannot be '0Mi'", "must be positive"),
    Case("evictionMinimumReclaim: {nodefs.available: 0%}", "error: cannot be '0%'", "positive"),
    Case("evictionSoftGracePeriod: {memory.available: -1s}", "error: 0s or longer", "grace period"),
    Case("kubeReserved: {memory: 1e2Mi}", "error: must be a quantity", "failed to parse"),
    Case("--qos-reserved=memory=0.5", "error: whole percentage", "percentage expected"),
    Case("enforceNodeAllocatable: [none, pods]", "error: beside others", "additional"),
    Case("enforceNodeAllocatable: ['']", "error: write []", "Valid options"),
    Case("--enforce-node-allocatable=pods,pods", "error: twice", "duplicated"),
    Case("enforceNodeAllocatable: [kube-reserved, kube-reserved-compressible]", "error: beside",
         "together"),
    Case("enforceNodeAllocatable: [kube-reserved-compressible]", "error: before kubelet 1.32",
         "Valid options", 31),
    Case("--system-cgroups=/system.slice --cgroup-root=", "error: needs cgroupRoot", "cgroupRoot"),
    Case("systemCgroups: /", "error: the root cgroup", "cannot be root"),

    Case("containerLogMaxSize: 100m", "error: whole bytes", "invalid max log size"),
    Case("containerLogMaxSize: 0.5Gi", "warning: using 512Mi", "invalid max log size"),
    Case("containerLogMonitorInterval: 1s", "error: at least 3s", "containerLogMonitorInterval"),
    Case("podLogsDir: /var/log/pods/", "error: '/' at its end", "normalized"),
    Case("logging: {format: json, vmodule: [{filePattern: a, verbosity: 1}]}", "error: to be text",
         "vmodule"),
    Case("--logging-format=json --vmodule=a=1", "error: --vmodule needs", "text log format"),
    Case("logging: {vmodule: [{filePattern: a=1}]}", "error: with no '='", "equal sign"),
    Case("--log-text-split-stream", "error: LoggingAlphaOptions", "LoggingAlphaOptions"),
    Case("logging: {flushFrequency: soon}", "error: must be a duration", "invalid duration"),
    Case("featureGates: {NodeLogQuery: true}, enableSystemLogQuery: true, "
         "enableSystemLogHandler: false", "error: needs enableSystemLogHandler", "is required"),
    Case("tracing: {endpoint: 'http://localhost:4317'}", "error: no scheme", "unsupported scheme"),
    Case("tracing: {endpoint: 'localhost :4317'}", "error: HOST:PORT", "in host name"),
    Case("tracing: {samplingRatePerMillion: 2000000}", "error: to 1000000", "sampling rate"),
    Case("showHiddenMetricsForVersion: '1.20'", "error: the version before", "previous minor"),

    Case("tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384]", "error: HTTP/2", "HTTP/2"),
    Case("--tls-cert-file=/etc/kubernetes/pki/ca.crt", "error: needs tlsPrivateKeyFile", "open :"),
    Case("readOnlyPort: 10250", "error: main port", "address already in use"),
    Case("--node-ip=192.0.2.10,192.0.2.11", "error: one address", "dual-stack pair"),
    Case("containerRuntimeEndpoint: 'tcp://127.0.0.1:1'", "error: a socket", "only support unix"),
    Case("--container-runtime-endpoint=containerd", "error: a socket", "missing address"),
    Case("imageServiceEndpoint: 'unix://run/containerd/containerd.sock'", "warning: third '/'",
         "no such file"),
    Case("--container-runtime-endpoint=unix:///run/dockershim.sock", "warning: dockershim",
         "no such file"),

    Case("maxPods: 65536, kubeReserved: {memory: 1Gi}", "error: 65535 pods", "not enough"),
    Case("userNamespaces: {idsPerPod: 100000}", "error: multiple of 65536", "idsPerPod"),
    Case("memoryThrottlingFactor: 80", "error: at most 1", "memoryThrottlingFactor"),
    Case("featureGates: {AllBeta: false}, serverTLSBootstrap: false, shutdownGracePeriod: 1m",
         "error: gate GracefulNodeShutdown", "GracefulNodeShutdown"),
    Case("shutdownGracePeriodCriticalPods: 500ms", "error: at least 1s", ">= 1 sec"),
    Case("featureGates: {CustomCPUCFSQuotaPeriod: true}, cpuCFSQuotaPeriod: 2s", "error: 1ms to 1s",
         "cpuCFSQuotaPeriod"),
    Case("featureGates: {KubeletCrashLoopBackOffMax: true}, "
         "crashLoopBackOff: {maxContainerRestartPeriod: 10m}", "error: 1s to 5m", "300s"),
    Case("preloadedImagesVerificationAllowlist: [a.example/*]", "error: NeverVerifyAllowlisted",
         "preloadedImagesVerificationAllowlist"),
    Case("iptablesDropBit: 32", "error: from 0 to 31", "iptablesDropBit"),
    Case("runOnce: true", "error: runOnce", "Runonce"),
    Case("--exit-on-lock-contention", "error: needs --lock-file", "no lock file"),
    Case("--kube-api-burst=0", "error: cannot be zero", "burst"),
    Case("--sync-frequency=0s", "error: longer than 0s", "sync frequency"),
    Case("--runtime-request-timeout=0", "error: longer than 0s", "DeadlineExceeded"),
    Case("--log-flush-frequency=0s", "error: longer than 0s", "non-positive interval"),
    Case("--vmodule=kubelet", "error: pairs such as", "pattern=N"),
    Case("--manifest-url-header=a=b", "error: NAME:VALUE", "malformed pair"),
    Case("--cpu-manager-policy=", "error: cannot be empty", "unknown policy"),
]

# Each row holds as many neighbours as fit together, since a kubelet that runs takes a second.
RUNS = [
    Case("allowedUnsafeSysctls: ['net.*', 'kernel.shm*', kernel.sem, 'fs.mqueue.*', "
         "net/ipv4/conf/eth0.1/rp_filter], containerLogMaxSize: 1.5G, reservedSystemCPUs: '0', "
         "evictionSoft: {memory.available: 0%}, evictionHard: {memory.available: 100%}, "
         "evictionMinimumReclaim: {memory.available: 0Mi}, qosReserved: {memory: 50%}, "
         "topologyManagerPolicyOptions: {unread: 'x'}, memoryThrottlingFactor: 1, "
         "tlsMinVersion: VersionTLS13, tlsCipherSuites: [TLS_AES_128_GCM_SHA256], "
         "cpuManagerPolicy: '', kubeAPIBurst: 0, syncFrequency: 0s, maxPods: 65535, "
         "tracing: {endpoint: 'localhost:4317', samplingRatePerMillion: 0} "
         "--node-ip=192.0.2.10,2001:db8::10 --reserved-memory=5:memory=1.5Gi"),
    Case(MEMORY + ON_NODE_0 % "memory: 1.5Gi" + ", containerLogMaxSize: '-1', "
         "userNamespaces: {idsPerPod: 131072}, "
         + STATIC + "{full-pcpus-only: 'True', strict-cpu-reservation: '0'}, "
         + TOPOLOGY + "{prefer-closest-numa-nodes: 'true', max-allowable-numa-nodes: '8'}"),
    Case(MEMORY + ", cgroupsPerQOS: false, enforceNodeAllocatable: [none], podLogsDir: logs/, "
         "healthzBindAddress: localhost, logging: {options: {json: {splitStream: true}}}, "
         "imageServiceEndpoint: /run/containerd/containerd.sock, runtimeRequestTimeout: 0s "
         "--vmodule=a*=2,b=0, --manifest-url-header=a:b:c "
         "--experimental-allocatable-ignore-eviction --reserved-memory=0:memory=1436Mi"),
    Case("featureGates: {NodeSwap: true}, memorySwap: {swapBehavior: UnlimitedSwap}, "
         "enforceNodeAllocatable: [pods, pods], maxPods: 65536", minor=29),
]
