/* Written by tools/instance_table.py. A type has its family and size, the interfaces on the default
 * network card, and the IPv4 addresses per interface. Then come 1 for arm64, NVIDIA GPUs, CPUs,
 * memory in MiB and local NVMe disks in GB, which are all 0 if they are not known. The first limits
 * came from awslabs/amazon-eks-ami (MIT-0), and the other first figures from the list of instance
 * types of aws/karpenter-provider-aws (Apache-2.0). */
#define EC2_FAMILIES(ROW) \
ROW(a1, "a1") \
ROW(bmn_sf1, "bmn-sf1") \
ROW(c1, "c1") \
ROW(c3, "c3") \
ROW(c4, "c4") \
ROW(c5, "c5") \
ROW(c5a, "c5a") \
ROW(c5ad, "c5ad") \
ROW(c5d, "c5d") \
ROW(c5n, "c5n") \
ROW(c6a, "c6a") \
ROW(c6g, "c6g") \
ROW(c6gd, "c6gd") \
ROW(c6gn, "c6gn") \
ROW(c6i, "c6i") \
ROW(c6id, "c6id") \
ROW(c6in, "c6in") \
ROW(c7a, "c7a") \
ROW(c7g, "c7g") \
ROW(c7gd, "c7gd") \
ROW(c7gn, "c7gn") \
ROW(c7i, "c7i") \
ROW(c7i_flex, "c7i-flex") \
ROW(c8a, "c8a") \
ROW(c8g, "c8g") \
ROW(c8gb, "c8gb") \
ROW(c8gd, "c8gd") \
ROW(c8gn, "c8gn") \
ROW(c8i, "c8i") \
ROW(c8i_flex, "c8i-flex") \
ROW(c8ib, "c8ib") \
ROW(c8id, "c8id") \
ROW(c8in, "c8in") \
ROW(c8ine, "c8ine") \
ROW(c9g, "c9g") \
ROW(c9gd, "c9gd") \
ROW(cr1, "cr1") \
ROW(d2, "d2") \
ROW(d3, "d3") \
ROW(d3en, "d3en") \
ROW(dl1, "dl1") \
ROW(dl2q, "dl2q") \
ROW(f1, "f1") \
ROW(f2, "f2") \
ROW(g4ad, "g4ad") \
ROW(g4dn, "g4dn") \
ROW(g5, "g5") \
ROW(g5g, "g5g") \
ROW(g6, "g6") \
ROW(g6e, "g6e") \
ROW(g6f, "g6f") \
ROW(g7, "g7") \
ROW(g7e, "g7e") \
ROW(gr6, "gr6") \
ROW(gr6f, "gr6f") \
ROW(h1, "h1") \
ROW(hpc6a, "hpc6a") \
ROW(hpc6id, "hpc6id") \
ROW(hpc7a, "hpc7a") \
ROW(hpc7g, "hpc7g") \
ROW(hpc8a, "hpc8a") \
ROW(hs1, "hs1") \
ROW(i2, "i2") \
ROW(i3, "i3") \
ROW(i3en, "i3en") \
ROW(i4g, "i4g") \
ROW(i4i, "i4i") \
ROW(i7i, "i7i") \
ROW(i7ie, "i7ie") \
ROW(i8g, "i8g") \
ROW(i8ge, "i8ge") \
ROW(im4gn, "im4gn") \
ROW(inf1, "inf1") \
ROW(inf2, "inf2") \
ROW(is4gen, "is4gen") \
ROW(m1, "m1") \
ROW(m2, "m2") \
ROW(m3, "m3") \
ROW(m4, "m4") \
ROW(m5, "m5") \
ROW(m5a, "m5a") \
ROW(m5ad, "m5ad") \
ROW(m5d, "m5d") \
ROW(m5dn, "m5dn") \
ROW(m5n, "m5n") \
ROW(m5zn, "m5zn") \
ROW(m6a, "m6a") \
ROW(m6g, "m6g") \
ROW(m6gd, "m6gd") \
ROW(m6i, "m6i") \
ROW(m6id, "m6id") \
ROW(m6idn, "m6idn") \
ROW(m6in, "m6in") \
ROW(m7a, "m7a") \
ROW(m7g, "m7g") \
ROW(m7gd, "m7gd") \
ROW(m7i, "m7i") \
ROW(m7i_flex, "m7i-flex") \
ROW(m8a, "m8a") \
ROW(m8azn, "m8azn") \
ROW(m8g, "m8g") \
ROW(m8gb, "m8gb") \
ROW(m8gd, "m8gd") \
ROW(m8gn, "m8gn") \
ROW(m8i, "m8i") \
ROW(m8i_flex, "m8i-flex") \
ROW(m8ib, "m8ib") \
ROW(m8id, "m8id") \
ROW(m8idb, "m8idb") \
ROW(m8idn, "m8idn") \
ROW(m8in, "m8in") \
ROW(m8ine, "m8ine") \
ROW(m9g, "m9g") \
ROW(m9gd, "m9gd") \
ROW(mac_m3ultra, "mac-m3ultra") \
ROW(mac_m4, "mac-m4") \
ROW(mac_m4max, "mac-m4max") \
ROW(mac_m4pro, "mac-m4pro") \
ROW(mac1, "mac1") \
ROW(mac2, "mac2") \
ROW(mac2_m1ultra, "mac2-m1ultra") \
ROW(mac2_m2, "mac2-m2") \
ROW(mac2_m2pro, "mac2-m2pro") \
ROW(p3, "p3") \
ROW(p3dn, "p3dn") \
ROW(p4d, "p4d") \
ROW(p4de, "p4de") \
ROW(p5, "p5") \
ROW(p5e, "p5e") \
ROW(p5en, "p5en") \
ROW(p6_b200, "p6-b200") \
ROW(p6_b300, "p6-b300") \
ROW(r3, "r3") \
ROW(r4, "r4") \
ROW(r5, "r5") \
ROW(r5a, "r5a") \
ROW(r5ad, "r5ad") \
ROW(r5b, "r5b") \
ROW(r5d, "r5d") \
ROW(r5dn, "r5dn") \
ROW(r5n, "r5n") \
ROW(r6a, "r6a") \
ROW(r6g, "r6g") \
ROW(r6gd, "r6gd") \
ROW(r6i, "r6i") \
ROW(r6id, "r6id") \
ROW(r6idn, "r6idn") \
ROW(r6in, "r6in") \
ROW(r7a, "r7a") \
ROW(r7g, "r7g") \
ROW(r7gd, "r7gd") \
ROW(r7i, "r7i") \
ROW(r7iz, "r7iz") \
ROW(r8a, "r8a") \
ROW(r8g, "r8g") \
ROW(r8gb, "r8gb") \
ROW(r8gd, "r8gd") \
ROW(r8gn, "r8gn") \
ROW(r8i, "r8i") \
ROW(r8i_flex, "r8i-flex") \
ROW(r8ib, "r8ib") \
ROW(r8id, "r8id") \
ROW(r8idb, "r8idb") \
ROW(r8idn, "r8idn") \
ROW(r8in, "r8in") \
ROW(t1, "t1") \
ROW(t2, "t2") \
ROW(t3, "t3") \
ROW(t3a, "t3a") \
ROW(t4g, "t4g") \
ROW(trn1, "trn1") \
ROW(trn1n, "trn1n") \
ROW(trn2, "trn2") \
ROW(u_12tb1, "u-12tb1") \
ROW(u_18tb1, "u-18tb1") \
ROW(u_24tb1, "u-24tb1") \
ROW(u_3tb1, "u-3tb1") \
ROW(u_6tb1, "u-6tb1") \
ROW(u_9tb1, "u-9tb1") \
ROW(u7i_12tb, "u7i-12tb") \
ROW(u7i_6tb, "u7i-6tb") \
ROW(u7i_8tb, "u7i-8tb") \
ROW(u7in_16tb, "u7in-16tb") \
ROW(u7in_24tb, "u7in-24tb") \
ROW(u7in_32tb, "u7in-32tb") \
ROW(vt1, "vt1") \
ROW(x1, "x1") \
ROW(x1e, "x1e") \
ROW(x2gd, "x2gd") \
ROW(x2idn, "x2idn") \
ROW(x2iedn, "x2iedn") \
ROW(x2iezn, "x2iezn") \
ROW(x8aedz, "x8aedz") \
ROW(x8g, "x8g") \
ROW(x8i, "x8i") \
ROW(z1d, "z1d")
#define EC2_SIZES(ROW) \
ROW(10xlarge, "10xlarge") \
ROW(112xlarge, "112xlarge") \
ROW(12xlarge, "12xlarge") \
ROW(16xlarge, "16xlarge") \
ROW(18xlarge, "18xlarge") \
ROW(224xlarge, "224xlarge") \
ROW(24xlarge, "24xlarge") \
ROW(2xlarge, "2xlarge") \
ROW(32xlarge, "32xlarge") \
ROW(3xlarge, "3xlarge") \
ROW(48xlarge, "48xlarge") \
ROW(4xlarge, "4xlarge") \
ROW(56xlarge, "56xlarge") \
ROW(64xlarge, "64xlarge") \
ROW(6xlarge, "6xlarge") \
ROW(8xlarge, "8xlarge") \
ROW(96xlarge, "96xlarge") \
ROW(9xlarge, "9xlarge") \
ROW(large, "large") \
ROW(medium, "medium") \
ROW(metal, "metal") \
ROW(metal_12xl, "metal-12xl") \
ROW(metal_16xl, "metal-16xl") \
ROW(metal_24xl, "metal-24xl") \
ROW(metal_32xl, "metal-32xl") \
ROW(metal_48xl, "metal-48xl") \
ROW(metal_96xl, "metal-96xl") \
ROW(micro, "micro") \
ROW(nano, "nano") \
ROW(small, "small") \
ROW(xlarge, "xlarge")
#define EC2_TYPES(ROW) \
ROW(a1, 2xlarge, 4, 15, 1, 0, 8, 16384, 0) \
ROW(a1, 4xlarge, 8, 30, 1, 0, 16, 32768, 0) \
ROW(a1, large, 3, 10, 1, 0, 2, 4096, 0) \
ROW(a1, medium, 2, 4, 1, 0, 1, 2048, 0) \
ROW(a1, metal, 8, 30, 1, 0, 16, 32768, 0) \
ROW(a1, xlarge, 4, 15, 1, 0, 4, 8192, 0) \
ROW(bmn_sf1, metal, 15, 50, 0, 0, 0, 0, 0) \
ROW(c1, medium, 2, 6, 0, 0, 2, 1740, 0) \
ROW(c1, xlarge, 4, 15, 0, 0, 8, 7168, 0) \
ROW(c3, 2xlarge, 4, 15, 0, 0, 8, 15360, 0) \
ROW(c3, 4xlarge, 8, 30, 0, 0, 16, 30720, 0) \
ROW(c3, 8xlarge, 8, 30, 0, 0, 32, 61440, 0) \
ROW(c3, large, 3, 10, 0, 0, 2, 3840, 0) \
ROW(c3, xlarge, 4, 15, 0, 0, 4, 7680, 0) \
ROW(c4, 2xlarge, 4, 15, 0, 0, 8, 15360, 0) \
ROW(c4, 4xlarge, 8, 30, 0, 0, 16, 30720, 0) \
ROW(c4, 8xlarge, 8, 30, 0, 0, 36, 61440, 0) \
ROW(c4, large, 3, 10, 0, 0, 2, 3840, 0) \
ROW(c4, xlarge, 4, 15, 0, 0, 4, 7680, 0) \
ROW(c5, 12xlarge, 8, 30, 0, 0, 48, 98304, 0) \
ROW(c5, 18xlarge, 15, 50, 0, 0, 72, 147456, 0) \
ROW(c5, 24xlarge, 15, 50, 0, 0, 96, 196608, 0) \
ROW(c5, 2xlarge, 4, 15, 0, 0, 8, 16384, 0) \
ROW(c5, 4xlarge, 8, 30, 0, 0, 16, 32768, 0) \
ROW(c5, 9xlarge, 8, 30, 0, 0, 36, 73728, 0) \
ROW(c5, large, 3, 10, 0, 0, 2, 4096, 0) \
ROW(c5, metal, 15, 50, 0, 0, 96, 196608, 0) \
ROW(c5, xlarge, 4, 15, 0, 0, 4, 8192, 0) \
ROW(c5a, 12xlarge, 8, 30, 0, 0, 48, 98304, 0) \
ROW(c5a, 16xlarge, 15, 50, 0, 0, 64, 131072, 0) \
ROW(c5a, 24xlarge, 15, 50, 0, 0, 96, 196608, 0) \
ROW(c5a, 2xlarge, 4, 15, 0, 0, 8, 16384, 0) \
ROW(c5a, 4xlarge, 8, 30, 0, 0, 16, 32768, 0) \
ROW(c5a, 8xlarge, 8, 30, 0, 0, 32, 65536, 0) \
ROW(c5a, large, 3, 10, 0, 0, 2, 4096, 0) \
ROW(c5a, metal, 15, 50, 0, 0, 0, 0, 0) \
ROW(c5a, xlarge, 4, 15, 0, 0, 4, 8192, 0) \
ROW(c5ad, 12xlarge, 8, 30, 0, 0, 48, 98304, 1800) \
ROW(c5ad, 16xlarge, 15, 50, 0, 0, 64, 131072, 2400) \
ROW(c5ad, 24xlarge, 15, 50, 0, 0, 96, 196608, 3800) \
ROW(c5ad, 2xlarge, 4, 15, 0, 0, 8, 16384, 300) \
ROW(c5ad, 4xlarge, 8, 30, 0, 0, 16, 32768, 600) \
ROW(c5ad, 8xlarge, 8, 30, 0, 0, 32, 65536, 1200) \
ROW(c5ad, large, 3, 10, 0, 0, 2, 4096, 75) \
ROW(c5ad, metal, 15, 50, 0, 0, 0, 0, 0) \
ROW(c5ad, xlarge, 4, 15, 0, 0, 4, 8192, 150) \
ROW(c5d, 12xlarge, 8, 30, 0, 0, 48, 98304, 1800) \
ROW(c5d, 18xlarge, 15, 50, 0, 0, 72, 147456, 1800) \
ROW(c5d, 24xlarge, 15, 50, 0, 0, 96, 196608, 3600) \
ROW(c5d, 2xlarge, 4, 15, 0, 0, 8, 16384, 200) \
ROW(c5d, 4xlarge, 8, 30, 0, 0, 16, 32768, 400) \
ROW(c5d, 9xlarge, 8, 30, 0, 0, 36, 73728, 900) \
ROW(c5d, large, 3, 10, 0, 0, 2, 4096, 50) \
ROW(c5d, metal, 15, 50, 0, 0, 96, 196608, 3600) \
ROW(c5d, xlarge, 4, 15, 0, 0, 4, 8192, 100) \
ROW(c5n, 18xlarge, 15, 50, 0, 0, 72, 196608, 0) \
ROW(c5n, 2xlarge, 4, 15, 0, 0, 8, 21504, 0) \
ROW(c5n, 4xlarge, 8, 30, 0, 0, 16, 43008, 0) \
ROW(c5n, 9xlarge, 8, 30, 0, 0, 36, 98304, 0) \
ROW(c5n, large, 3, 10, 0, 0, 2, 5376, 0) \
ROW(c5n, metal, 15, 50, 0, 0, 72, 196608, 0) \
ROW(c5n, xlarge, 4, 15, 0, 0, 4, 10752, 0) \
ROW(c6a, 12xlarge, 8, 30, 0, 0, 48, 98304, 0) \
ROW(c6a, 16xlarge, 15, 50, 0, 0, 64, 131072, 0) \
ROW(c6a, 24xlarge, 15, 50, 0, 0, 96, 196608, 0) \
ROW(c6a, 2xlarge, 4, 15, 0, 0, 8, 16384, 0) \
ROW(c6a, 32xlarge, 15, 50, 0, 0, 128, 262144, 0) \
ROW(c6a, 48xlarge, 15, 50, 0, 0, 192, 393216, 0) \
ROW(c6a, 4xlarge, 8, 30, 0, 0, 16, 32768, 0) \
ROW(c6a, 8xlarge, 8, 30, 0, 0, 32, 65536, 0) \
ROW(c6a, large, 3, 10, 0, 0, 2, 4096, 0) \
ROW(c6a, metal, 15, 50, 0, 0, 192, 393216, 0) \
ROW(c6a, xlarge, 4, 15, 0, 0, 4, 8192, 0) \
ROW(c6g, 12xlarge, 8, 30, 1, 0, 48, 98304, 0) \
ROW(c6g, 16xlarge, 15, 50, 1, 0, 64, 131072, 0) \
ROW(c6g, 2xlarge, 4, 15, 1, 0, 8, 16384, 0) \
ROW(c6g, 4xlarge, 8, 30, 1, 0, 16, 32768, 0) \
ROW(c6g, 8xlarge, 8, 30, 1, 0, 32, 65536, 0) \
ROW(c6g, large, 3, 10, 1, 0, 2, 4096, 0) \
ROW(c6g, medium, 2, 4, 1, 0, 1, 2048, 0) \
ROW(c6g, metal, 15, 50, 1, 0, 64, 131072, 0) \
ROW(c6g, xlarge, 4, 15, 1, 0, 4, 8192, 0) \
ROW(c6gd, 12xlarge, 8, 30, 1, 0, 48, 98304, 2850) \
ROW(c6gd, 16xlarge, 15, 50, 1, 0, 64, 131072, 3800) \
ROW(c6gd, 2xlarge, 4, 15, 1, 0, 8, 16384, 474) \
ROW(c6gd, 4xlarge, 8, 30, 1, 0, 16, 32768, 950) \
ROW(c6gd, 8xlarge, 8, 30, 1, 0, 32, 65536, 1900) \
ROW(c6gd, large, 3, 10, 1, 0, 2, 4096, 118) \
ROW(c6gd, medium, 2, 4, 1, 0, 1, 2048, 59) \
ROW(c6gd, metal, 15, 50, 1, 0, 64, 131072, 3800) \
ROW(c6gd, xlarge, 4, 15, 1, 0, 4, 8192, 237) \
ROW(c6gn, 12xlarge, 8, 30, 1, 0, 48, 98304, 0) \
ROW(c6gn, 16xlarge, 15, 50, 1, 0, 64, 131072, 0) \
ROW(c6gn, 2xlarge, 4, 15, 1, 0, 8, 16384, 0) \
ROW(c6gn, 4xlarge, 8, 30, 1, 0, 16, 32768, 0) \
ROW(c6gn, 8xlarge, 8, 30, 1, 0, 32, 65536, 0) \
ROW(c6gn, large, 3, 10, 1, 0, 2, 4096, 0) \
ROW(c6gn, medium, 2, 4, 1, 0, 1, 2048, 0) \
ROW(c6gn, xlarge, 4, 15, 1, 0, 4, 8192, 0) \
ROW(c6i, 12xlarge, 8, 30, 0, 0, 48, 98304, 0) \
ROW(c6i, 16xlarge, 15, 50, 0, 0, 64, 131072, 0) \
ROW(c6i, 24xlarge, 15, 50, 0, 0, 96, 196608, 0) \
ROW(c6i, 2xlarge, 4, 15, 0, 0, 8, 16384, 0) \
ROW(c6i, 32xlarge, 15, 50, 0, 0, 128, 262144, 0) \
ROW(c6i, 4xlarge, 8, 30, 0, 0, 16, 32768, 0) \
ROW(c6i, 8xlarge, 8, 30, 0, 0, 32, 65536, 0) \
ROW(c6i, large, 3, 10, 0, 0, 2, 4096, 0) \
ROW(c6i, metal, 15, 50, 0, 0, 128, 262144, 0) \
ROW(c6i, xlarge, 4, 15, 0, 0, 4, 8192, 0) \
ROW(c6id, 12xlarge, 8, 30, 0, 0, 48, 98304, 2850) \
ROW(c6id, 16xlarge, 15, 50, 0, 0, 64, 131072, 3800) \
ROW(c6id, 24xlarge, 15, 50, 0, 0, 96, 196608, 5700) \
ROW(c6id, 2xlarge, 4, 15, 0, 0, 8, 16384, 474) \
ROW(c6id, 32xlarge, 15, 50, 0, 0, 128, 262144, 7600) \
ROW(c6id, 4xlarge, 8, 30, 0, 0, 16, 32768, 950) \
ROW(c6id, 8xlarge, 8, 30, 0, 0, 32, 65536, 1900) \
ROW(c6id, large, 3, 10, 0, 0, 2, 4096, 118) \
ROW(c6id, metal, 15, 50, 0, 0, 128, 262144, 7600) \
ROW(c6id, xlarge, 4, 15, 0, 0, 4, 8192, 237) \
ROW(c6in, 12xlarge, 8, 30, 0, 0, 48, 98304, 0) \
ROW(c6in, 16xlarge, 15, 50, 0, 0, 64, 131072, 0) \
ROW(c6in, 24xlarge, 15, 50, 0, 0, 96, 196608, 0) \
ROW(c6in, 2xlarge, 4, 15, 0, 0, 8, 16384, 0) \
ROW(c6in, 32xlarge, 8, 50, 0, 0, 128, 262144, 0) \
ROW(c6in, 4xlarge, 8, 30, 0, 0, 16, 32768, 0) \
ROW(c6in, 8xlarge, 8, 30, 0, 0, 32, 65536, 0) \
ROW(c6in, large, 3, 10, 0, 0, 2, 4096, 0) \
ROW(c6in, metal, 8, 50, 0, 0, 128, 262144, 0) \
ROW(c6in, xlarge, 4, 15, 0, 0, 4, 8192, 0) \
ROW(c7a, 12xlarge, 8, 30, 0, 0, 48, 98304, 0) \
ROW(c7a, 16xlarge, 15, 50, 0, 0, 64, 131072, 0) \
ROW(c7a, 24xlarge, 15, 50, 0, 0, 96, 196608, 0) \
ROW(c7a, 2xlarge, 4, 15, 0, 0, 8, 16384, 0) \
ROW(c7a, 32xlarge, 15, 50, 0, 0, 128, 262144, 0) \
ROW(c7a, 48xlarge, 15, 50, 0, 0, 192, 393216, 0) \
ROW(c7a, 4xlarge, 8, 30, 0, 0, 16, 32768, 0) \
ROW(c7a, 8xlarge, 8, 30, 0, 0, 32, 65536, 0) \
ROW(c7a, large, 3, 10, 0, 0, 2, 4096, 0) \
ROW(c7a, medium, 2, 4, 0, 0, 1, 2048, 0) \
ROW(c7a, metal_48xl, 15, 50, 0, 0, 192, 393216, 0) \
ROW(c7a, xlarge, 4, 15, 0, 0, 4, 8192, 0) \
ROW(c7g, 12xlarge, 8, 30, 1, 0, 48, 98304, 0) \
ROW(c7g, 16xlarge, 15, 50, 1, 0, 64, 131072, 0) \
ROW(c7g, 2xlarge, 4, 15, 1, 0, 8, 16384, 0) \
ROW(c7g, 4xlarge, 8, 30, 1, 0, 16, 32768, 0) \
ROW(c7g, 8xlarge, 8, 30, 1, 0, 32, 65536, 0) \
ROW(c7g, large, 3, 10, 1, 0, 2, 4096, 0) \
ROW(c7g, medium, 2, 4, 1, 0, 1, 2048, 0) \
ROW(c7g, metal, 15, 50, 1, 0, 64, 131072, 0) \
ROW(c7g, xlarge, 4, 15, 1, 0, 4, 8192, 0) \
ROW(c7gd, 12xlarge, 8, 30, 1, 0, 48, 98304, 2850) \
ROW(c7gd, 16xlarge, 15, 50, 1, 0, 64, 131072, 3800) \
ROW(c7gd, 2xlarge, 4, 15, 1, 0, 8, 16384, 474) \
ROW(c7gd, 4xlarge, 8, 30, 1, 0, 16, 32768, 950) \
ROW(c7gd, 8xlarge, 8, 30, 1, 0, 32, 65536, 1900) \
ROW(c7gd, large, 3, 10, 1, 0, 2, 4096, 118) \
ROW(c7gd, medium, 2, 4, 1, 0, 1, 2048, 59) \
ROW(c7gd, metal, 15, 50, 1, 0, 64, 131072, 3800) \
ROW(c7gd, xlarge, 4, 15, 1, 0, 4, 8192, 237) \
ROW(c7gn, 12xlarge, 8, 30, 1, 0, 48, 98304, 0) \
ROW(c7gn, 16xlarge, 15, 50, 1, 0, 64, 131072, 0) \
ROW(c7gn, 2xlarge, 4, 15, 1, 0, 8, 16384, 0) \
ROW(c7gn, 4xlarge, 8, 30, 1, 0, 16, 32768, 0) \
ROW(c7gn, 8xlarge, 8, 30, 1, 0, 32, 65536, 0) \
ROW(c7gn, large, 3, 10, 1, 0, 2, 4096, 0) \
ROW(c7gn, medium, 2, 4, 1, 0, 1, 2048, 0) \
ROW(c7gn, metal, 15, 50, 1, 0, 64, 131072, 0) \
ROW(c7gn, xlarge, 4, 15, 1, 0, 4, 8192, 0) \
ROW(c7i_flex, 12xlarge, 8, 30, 0, 0, 48, 98304, 0) \
ROW(c7i_flex, 16xlarge, 15, 50, 0, 0, 64, 131072, 0) \
ROW(c7i_flex, 2xlarge, 4, 15, 0, 0, 8, 16384, 0) \
ROW(c7i_flex, 4xlarge, 8, 30, 0, 0, 16, 32768, 0) \
ROW(c7i_flex, 8xlarge, 8, 30, 0, 0, 32, 65536, 0) \
ROW(c7i_flex, large, 3, 10, 0, 0, 2, 4096, 0) \
ROW(c7i_flex, xlarge, 4, 15, 0, 0, 4, 8192, 0) \
ROW(c7i, 12xlarge, 8, 30, 0, 0, 48, 98304, 0) \
ROW(c7i, 16xlarge, 15, 50, 0, 0, 64, 131072, 0) \
ROW(c7i, 24xlarge, 15, 50, 0, 0, 96, 196608, 0) \
ROW(c7i, 2xlarge, 4, 15, 0, 0, 8, 16384, 0) \
ROW(c7i, 48xlarge, 15, 50, 0, 0, 192, 393216, 0) \
ROW(c7i, 4xlarge, 8, 30, 0, 0, 16, 32768, 0) \
ROW(c7i, 8xlarge, 8, 30, 0, 0, 32, 65536, 0) \
ROW(c7i, large, 3, 10, 0, 0, 2, 4096, 0) \
ROW(c7i, metal_24xl, 15, 50, 0, 0, 96, 196608, 0) \
ROW(c7i, metal_48xl, 15, 50, 0, 0, 192, 393216, 0) \
ROW(c7i, xlarge, 4, 15, 0, 0, 4, 8192, 0) \
ROW(c8a, 12xlarge, 12, 64, 0, 0, 48, 98304, 0) \
ROW(c8a, 16xlarge, 16, 64, 0, 0, 64, 131072, 0) \
ROW(c8a, 24xlarge, 16, 64, 0, 0, 96, 196608, 0) \
ROW(c8a, 2xlarge, 4, 40, 0, 0, 8, 16384, 0) \
ROW(c8a, 48xlarge, 24, 64, 0, 0, 192, 393216, 0) \
ROW(c8a, 4xlarge, 8, 40, 0, 0, 16, 32768, 0) \
ROW(c8a, 8xlarge, 10, 40, 0, 0, 32, 65536, 0) \
ROW(c8a, large, 3, 20, 0, 0, 2, 4096, 0) \
ROW(c8a, medium, 2, 4, 0, 0, 1, 2048, 0) \
ROW(c8a, metal_24xl, 16, 64, 0, 0, 96, 196608, 0) \
ROW(c8a, metal_48xl, 24, 64, 0, 0, 192, 393216, 0) \
ROW(c8a, xlarge, 4, 20, 0, 0, 4, 8192, 0) \
ROW(c8g, 12xlarge, 8, 30, 1, 0, 48, 98304, 0) \
ROW(c8g, 16xlarge, 15, 50, 1, 0, 64, 131072, 0) \
ROW(c8g, 24xlarge, 15, 50, 1, 0, 96, 196608, 0) \
ROW(c8g, 2xlarge, 4, 15, 1, 0, 8, 16384, 0) \
ROW(c8g, 48xlarge, 15, 50, 1, 0, 192, 393216, 0) \
ROW(c8g, 4xlarge, 8, 30, 1, 0, 16, 32768, 0) \
ROW(c8g, 8xlarge, 8, 30, 1, 0, 32, 65536, 0) \
ROW(c8g, large, 3, 10, 1, 0, 2, 4096, 0) \
ROW(c8g, medium, 2, 4, 1, 0, 1, 2048, 0) \
ROW(c8g, metal_24xl, 15, 50, 1, 0, 96, 196608, 0) \
ROW(c8g, metal_48xl, 15, 50, 1, 0, 192, 393216, 0) \
ROW(c8g, xlarge, 4, 15, 1, 0, 4, 8192, 0) \
ROW(c8gb, 12xlarge, 12, 30, 1, 0, 48, 98304, 0) \
ROW(c8gb, 16xlarge, 16, 50, 1, 0, 64, 131072, 0) \
ROW(c8gb, 24xlarge, 24, 50, 1, 0, 96, 196608, 0) \
ROW(c8gb, 2xlarge, 4, 15, 1, 0, 8, 16384, 0) \
ROW(c8gb, 48xlarge, 12, 50, 1, 0, 192, 393216, 0) \
ROW(c8gb, 4xlarge, 8, 30, 1, 0, 16, 32768, 0) \
ROW(c8gb, 8xlarge, 10, 30, 1, 0, 32, 65536, 0) \
ROW(c8gb, large, 3, 10, 1, 0, 2, 4096, 0) \
ROW(c8gb, medium, 2, 4, 1, 0, 1, 2048, 0) \
ROW(c8gb, metal_24xl, 24, 50, 1, 0, 96, 196608, 0) \
ROW(c8gb, metal_48xl, 12, 50, 1, 0, 192, 393216, 0) \
ROW(c8gb, xlarge, 4, 15, 1, 0, 4, 8192, 0) \
ROW(c8gd, 12xlarge, 8, 30, 1, 0, 48, 98304, 2850) \
ROW(c8gd, 16xlarge, 15, 50, 1, 0, 64, 131072, 3800) \
ROW(c8gd, 24xlarge, 15, 50, 1, 0, 96, 196608, 5700) \
ROW(c8gd, 2xlarge, 4, 15, 1, 0, 8, 16384, 474) \
ROW(c8gd, 48xlarge, 15, 50, 1, 0, 192, 393216, 11400) \
ROW(c8gd, 4xlarge, 8, 30, 1, 0, 16, 32768, 950) \
ROW(c8gd, 8xlarge, 8, 30, 1, 0, 32, 65536, 1900) \
ROW(c8gd, large, 3, 10, 1, 0, 2, 4096, 118) \
ROW(c8gd, medium, 2, 4, 1, 0, 1, 2048, 59) \
ROW(c8gd, metal_24xl, 15, 50, 1, 0, 96, 196608, 5700) \
ROW(c8gd, metal_48xl, 15, 50, 1, 0, 192, 393216, 11400) \
ROW(c8gd, xlarge, 4, 15, 1, 0, 4, 8192, 237) \
ROW(c8gn, 12xlarge, 12, 30, 1, 0, 48, 98304, 0) \
ROW(c8gn, 16xlarge, 16, 50, 1, 0, 64, 131072, 0) \
ROW(c8gn, 24xlarge, 24, 50, 1, 0, 96, 196608, 0) \
ROW(c8gn, 2xlarge, 4, 15, 1, 0, 8, 16384, 0) \
ROW(c8gn, 48xlarge, 12, 50, 1, 0, 192, 393216, 0) \
ROW(c8gn, 4xlarge, 8, 30, 1, 0, 16, 32768, 0) \
ROW(c8gn, 8xlarge, 10, 30, 1, 0, 32, 65536, 0) \
ROW(c8gn, large, 3, 10, 1, 0, 2, 4096, 0) \
ROW(c8gn, medium, 2, 4, 1, 0, 1, 2048, 0) \
ROW(c8gn, metal_24xl, 24, 50, 1, 0, 96, 196608, 0) \
ROW(c8gn, metal_48xl, 12, 50, 1, 0, 192, 393216, 0) \
ROW(c8gn, xlarge, 4, 15, 1, 0, 4, 8192, 0) \
ROW(c8i_flex, 12xlarge, 12, 50, 0, 0, 48, 98304, 0) \
ROW(c8i_flex, 16xlarge, 16, 64, 0, 0, 64, 131072, 0) \
ROW(c8i_flex, 2xlarge, 4, 30, 0, 0, 8, 16384, 0) \
ROW(c8i_flex, 4xlarge, 8, 50, 0, 0, 16, 32768, 0) \
ROW(c8i_flex, 8xlarge, 10, 50, 0, 0, 32, 65536, 0) \
ROW(c8i_flex, large, 3, 20, 0, 0, 2, 4096, 0) \
ROW(c8i_flex, xlarge, 4, 30, 0, 0, 4, 8192, 0) \
ROW(c8i, 12xlarge, 12, 50, 0, 0, 48, 98304, 0) \
ROW(c8i, 16xlarge, 16, 64, 0, 0, 64, 131072, 0) \
ROW(c8i, 24xlarge, 16, 64, 0, 0, 96, 196608, 0) \
ROW(c8i, 2xlarge, 4, 30, 0, 0, 8, 16384, 0) \
ROW(c8i, 32xlarge, 24, 64, 0, 0, 128, 262144, 0) \
ROW(c8i, 48xlarge, 24, 64, 0, 0, 192, 393216, 0) \
ROW(c8i, 4xlarge, 8, 50, 0, 0, 16, 32768, 0) \
ROW(c8i, 8xlarge, 10, 50, 0, 0, 32, 65536, 0) \
ROW(c8i, 96xlarge, 24, 64, 0, 0, 384, 786432, 0) \
ROW(c8i, large, 3, 20, 0, 0, 2, 4096, 0) \
ROW(c8i, metal_48xl, 24, 64, 0, 0, 192, 393216, 0) \
ROW(c8i, metal_96xl, 24, 64, 0, 0, 384, 786432, 0) \
ROW(c8i, xlarge, 4, 30, 0, 0, 4, 8192, 0) \
ROW(c8ib, 12xlarge, 12, 50, 0, 0, 48, 98304, 0) \
ROW(c8ib, 16xlarge, 16, 64, 0, 0, 64, 131072, 0) \
ROW(c8ib, 24xlarge, 16, 64, 0, 0, 96, 196608, 0) \
ROW(c8ib, 2xlarge, 4, 30, 0, 0, 8, 16384, 0) \
ROW(c8ib, 32xlarge, 16, 64, 0, 0, 128, 262144, 0) \
ROW(c8ib, 48xlarge, 24, 64, 0, 0, 192, 393216, 0) \
ROW(c8ib, 4xlarge, 8, 50, 0, 0, 16, 32768, 0) \
ROW(c8ib, 8xlarge, 8, 50, 0, 0, 32, 65536, 0) \
ROW(c8ib, 96xlarge, 12, 64, 0, 0, 384, 786432, 0) \
ROW(c8ib, large, 4, 20, 0, 0, 2, 4096, 0) \
ROW(c8ib, metal_48xl, 24, 64, 0, 0, 192, 393216, 0) \
ROW(c8ib, metal_96xl, 12, 64, 0, 0, 384, 786432, 0) \
ROW(c8ib, xlarge, 4, 30, 0, 0, 4, 8192, 0) \
ROW(c8id, 12xlarge, 12, 50, 0, 0, 48, 98304, 2850) \
ROW(c8id, 16xlarge, 16, 64, 0, 0, 64, 131072, 3800) \
ROW(c8id, 24xlarge, 16, 64, 0, 0, 96, 196608, 5700) \
ROW(c8id, 2xlarge, 4, 30, 0, 0, 8, 16384, 474) \
ROW(c8id, 32xlarge, 24, 64, 0, 0, 128, 262144, 7600) \
ROW(c8id, 48xlarge, 24, 64, 0, 0, 192, 393216, 11400) \
ROW(c8id, 4xlarge, 8, 50, 0, 0, 16, 32768, 950) \
ROW(c8id, 8xlarge, 10, 50, 0, 0, 32, 65536, 1900) \
ROW(c8id, 96xlarge, 24, 64, 0, 0, 384, 786432, 22800) \
ROW(c8id, large, 3, 20, 0, 0, 2, 4096, 118) \
ROW(c8id, metal_48xl, 24, 64, 0, 0, 192, 393216, 11400) \
ROW(c8id, metal_96xl, 24, 64, 0, 0, 384, 786432, 22800) \
ROW(c8id, xlarge, 4, 30, 0, 0, 4, 8192, 237) \
ROW(c8in, 12xlarge, 12, 50, 0, 0, 48, 98304, 0) \
ROW(c8in, 16xlarge, 16, 64, 0, 0, 64, 131072, 0) \
ROW(c8in, 24xlarge, 16, 64, 0, 0, 96, 196608, 0) \
ROW(c8in, 2xlarge, 4, 30, 0, 0, 8, 16384, 0) \
ROW(c8in, 32xlarge, 16, 64, 0, 0, 128, 262144, 0) \
ROW(c8in, 48xlarge, 24, 64, 0, 0, 192, 393216, 0) \
ROW(c8in, 4xlarge, 8, 50, 0, 0, 16, 32768, 0) \
ROW(c8in, 8xlarge, 8, 50, 0, 0, 32, 65536, 0) \
ROW(c8in, 96xlarge, 12, 64, 0, 0, 384, 786432, 0) \
ROW(c8in, large, 4, 20, 0, 0, 2, 4096, 0) \
ROW(c8in, metal_48xl, 24, 64, 0, 0, 192, 393216, 0) \
ROW(c8in, metal_96xl, 12, 64, 0, 0, 384, 786432, 0) \
ROW(c8in, xlarge, 4, 30, 0, 0, 4, 8192, 0) \
ROW(c8ine, 12xlarge, 12, 50, 0, 0, 48, 98304, 0) \
ROW(c8ine, 2xlarge, 4, 30, 0, 0, 8, 16384, 0) \
ROW(c8ine, 4xlarge, 8, 50, 0, 0, 16, 32768, 0) \
ROW(c8ine, 8xlarge, 8, 50, 0, 0, 32, 65536, 0) \
ROW(c8ine, large, 4, 20, 0, 0, 2, 4096, 0) \
ROW(c8ine, xlarge, 4, 30, 0, 0, 4, 8192, 0) \
ROW(c9g, 12xlarge, 12, 50, 1, 0, 48, 98304, 0) \
ROW(c9g, 16xlarge, 16, 64, 1, 0, 64, 131072, 0) \
ROW(c9g, 24xlarge, 24, 64, 1, 0, 96, 196608, 0) \
ROW(c9g, 2xlarge, 4, 30, 1, 0, 8, 16384, 0) \
ROW(c9g, 48xlarge, 24, 64, 1, 0, 192, 393216, 0) \
ROW(c9g, 4xlarge, 8, 50, 1, 0, 16, 32768, 0) \
ROW(c9g, 8xlarge, 10, 50, 1, 0, 32, 65536, 0) \
ROW(c9g, large, 3, 20, 1, 0, 2, 4096, 0) \
ROW(c9g, medium, 2, 20, 1, 0, 1, 2048, 0) \
ROW(c9g, metal_48xl, 24, 64, 1, 0, 192, 393216, 0) \
ROW(c9g, xlarge, 4, 30, 1, 0, 4, 8192, 0) \
ROW(c9gd, 12xlarge, 12, 50, 1, 0, 48, 98304, 2850) \
ROW(c9gd, 16xlarge, 16, 64, 1, 0, 64, 131072, 3800) \
ROW(c9gd, 24xlarge, 24, 64, 1, 0, 96, 196608, 5700) \
ROW(c9gd, 2xlarge, 4, 30, 1, 0, 8, 16384, 474) \
ROW(c9gd, 48xlarge, 24, 64, 1, 0, 192, 393216, 11400) \
ROW(c9gd, 4xlarge, 8, 50, 1, 0, 16, 32768, 950) \
ROW(c9gd, 8xlarge, 10, 50, 1, 0, 32, 65536, 1900) \
ROW(c9gd, large, 3, 20, 1, 0, 2, 4096, 118) \
ROW(c9gd, medium, 2, 20, 1, 0, 1, 2048, 59) \
ROW(c9gd, metal_48xl, 24, 64, 1, 0, 192, 393216, 11400) \
ROW(c9gd, xlarge, 4, 30, 1, 0, 4, 8192, 237) \
ROW(cr1, 8xlarge, 8, 30, 0, 0, 0, 0, 0) \
ROW(d2, 2xlarge, 4, 15, 0, 0, 8, 62464, 0) \
ROW(d2, 4xlarge, 8, 30, 0, 0, 16, 124928, 0) \
ROW(d2, 8xlarge, 8, 30, 0, 0, 36, 249856, 0) \
ROW(d2, xlarge, 4, 15, 0, 0, 4, 31232, 0) \
ROW(d3, 2xlarge, 4, 5, 0, 0, 8, 65536, 11880) \
ROW(d3, 4xlarge, 4, 10, 0, 0, 16, 131072, 23760) \
ROW(d3, 8xlarge, 3, 20, 0, 0, 32, 262144, 47520) \
ROW(d3, xlarge, 4, 3, 0, 0, 4, 32768, 5940) \
ROW(d3en, 12xlarge, 3, 30, 0, 0, 48, 196608, 335520) \
ROW(d3en, 2xlarge, 4, 5, 0, 0, 8, 32768, 55920) \
ROW(d3en, 4xlarge, 4, 10, 0, 0, 16, 65536, 111840) \
ROW(d3en, 6xlarge, 4, 15, 0, 0, 24, 98304, 167760) \
ROW(d3en, 8xlarge, 4, 20, 0, 0, 32, 131072, 223680) \
ROW(d3en, xlarge, 4, 3, 0, 0, 4, 16384, 27960) \
ROW(dl1, 24xlarge, 15, 50, 0, 0, 96, 786432, 4000) \
ROW(dl2q, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(f1, 16xlarge, 8, 50, 0, 0, 64, 999424, 3760) \
ROW(f1, 2xlarge, 4, 15, 0, 0, 8, 124928, 470) \
ROW(f1, 4xlarge, 8, 30, 0, 0, 16, 249856, 940) \
ROW(f2, 12xlarge, 8, 30, 0, 0, 48, 524288, 1880) \
ROW(f2, 48xlarge, 15, 50, 0, 0, 192, 2097152, 7520) \
ROW(f2, 6xlarge, 8, 30, 0, 0, 24, 262144, 940) \
ROW(g4ad, 16xlarge, 8, 30, 0, 0, 64, 262144, 2400) \
ROW(g4ad, 2xlarge, 2, 4, 0, 0, 8, 32768, 300) \
ROW(g4ad, 4xlarge, 3, 10, 0, 0, 16, 65536, 600) \
ROW(g4ad, 8xlarge, 4, 15, 0, 0, 32, 131072, 1200) \
ROW(g4ad, xlarge, 2, 4, 0, 0, 4, 16384, 150) \
ROW(g4dn, 12xlarge, 8, 30, 0, 4, 48, 196608, 900) \
ROW(g4dn, 16xlarge, 4, 15, 0, 1, 64, 262144, 900) \
ROW(g4dn, 2xlarge, 3, 10, 0, 1, 8, 32768, 225) \
ROW(g4dn, 4xlarge, 3, 10, 0, 1, 16, 65536, 225) \
ROW(g4dn, 8xlarge, 4, 15, 0, 1, 32, 131072, 900) \
ROW(g4dn, metal, 15, 50, 0, 8, 96, 393216, 1800) \
ROW(g4dn, xlarge, 3, 10, 0, 1, 4, 16384, 125) \
ROW(g5, 12xlarge, 15, 50, 0, 4, 48, 196608, 3800) \
ROW(g5, 16xlarge, 8, 30, 0, 1, 64, 262144, 1900) \
ROW(g5, 24xlarge, 15, 50, 0, 4, 96, 393216, 3800) \
ROW(g5, 2xlarge, 4, 15, 0, 1, 8, 32768, 450) \
ROW(g5, 48xlarge, 7, 50, 0, 8, 192, 786432, 7600) \
ROW(g5, 4xlarge, 8, 30, 0, 1, 16, 65536, 600) \
ROW(g5, 8xlarge, 8, 30, 0, 1, 32, 131072, 900) \
ROW(g5, xlarge, 4, 15, 0, 1, 4, 16384, 250) \
ROW(g5g, 16xlarge, 15, 50, 1, 2, 64, 131072, 0) \
ROW(g5g, 2xlarge, 4, 15, 1, 1, 8, 16384, 0) \
ROW(g5g, 4xlarge, 8, 30, 1, 1, 16, 32768, 0) \
ROW(g5g, 8xlarge, 8, 30, 1, 1, 32, 65536, 0) \
ROW(g5g, metal, 15, 50, 1, 2, 64, 131072, 0) \
ROW(g5g, xlarge, 4, 15, 1, 1, 4, 8192, 0) \
ROW(g6, 12xlarge, 8, 30, 0, 4, 48, 196608, 3760) \
ROW(g6, 16xlarge, 15, 50, 0, 1, 64, 262144, 1880) \
ROW(g6, 24xlarge, 15, 50, 0, 4, 96, 393216, 3760) \
ROW(g6, 2xlarge, 4, 15, 0, 1, 8, 32768, 450) \
ROW(g6, 48xlarge, 15, 50, 0, 8, 192, 786432, 7520) \
ROW(g6, 4xlarge, 8, 30, 0, 1, 16, 65536, 600) \
ROW(g6, 8xlarge, 8, 30, 0, 1, 32, 131072, 900) \
ROW(g6, xlarge, 4, 15, 0, 1, 4, 16384, 250) \
ROW(g6e, 12xlarge, 10, 30, 0, 4, 48, 393216, 3800) \
ROW(g6e, 16xlarge, 15, 50, 0, 1, 64, 524288, 1900) \
ROW(g6e, 24xlarge, 10, 50, 0, 4, 96, 786432, 3800) \
ROW(g6e, 2xlarge, 4, 15, 0, 1, 8, 65536, 450) \
ROW(g6e, 48xlarge, 10, 50, 0, 8, 192, 1572864, 7600) \
ROW(g6e, 4xlarge, 8, 30, 0, 1, 16, 131072, 600) \
ROW(g6e, 8xlarge, 8, 30, 0, 1, 32, 262144, 900) \
ROW(g6e, xlarge, 4, 15, 0, 1, 4, 32768, 250) \
ROW(g6f, 2xlarge, 4, 15, 0, 1, 8, 32768, 200) \
ROW(g6f, 4xlarge, 8, 30, 0, 1, 16, 65536, 450) \
ROW(g6f, large, 2, 10, 0, 1, 2, 8192, 100) \
ROW(g6f, xlarge, 4, 15, 0, 1, 4, 16384, 100) \
ROW(g7, 12xlarge, 12, 64, 0, 2, 48, 196608, 1900) \
ROW(g7, 24xlarge, 24, 64, 0, 4, 96, 393216, 3800) \
ROW(g7, 2xlarge, 4, 64, 0, 1, 8, 32768, 440) \
ROW(g7, 48xlarge, 12, 64, 0, 8, 192, 786432, 7600) \
ROW(g7, 4xlarge, 8, 64, 0, 1, 16, 65536, 875) \
ROW(g7, 8xlarge, 10, 64, 0, 1, 32, 131072, 930) \
ROW(g7e, 12xlarge, 10, 64, 0, 2, 48, 524288, 3800) \
ROW(g7e, 24xlarge, 10, 64, 0, 4, 96, 1048576, 7600) \
ROW(g7e, 2xlarge, 4, 64, 0, 1, 8, 65536, 1900) \
ROW(g7e, 48xlarge, 10, 64, 0, 8, 192, 2097152, 15200) \
ROW(g7e, 4xlarge, 8, 64, 0, 1, 16, 131072, 1900) \
ROW(g7e, 8xlarge, 8, 64, 0, 1, 32, 262144, 1900) \
ROW(gr6, 4xlarge, 8, 30, 0, 1, 16, 131072, 600) \
ROW(gr6, 8xlarge, 8, 30, 0, 1, 32, 262144, 900) \
ROW(gr6f, 4xlarge, 8, 30, 0, 1, 16, 131072, 450) \
ROW(h1, 16xlarge, 8, 50, 0, 0, 64, 262144, 0) \
ROW(h1, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(h1, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(h1, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(hpc6a, 48xlarge, 2, 50, 0, 0, 96, 393216, 0) \
ROW(hpc6id, 32xlarge, 1, 50, 0, 0, 64, 1048576, 15200) \
ROW(hpc7a, 12xlarge, 2, 50, 0, 0, 24, 786432, 0) \
ROW(hpc7a, 24xlarge, 2, 50, 0, 0, 48, 786432, 0) \
ROW(hpc7a, 48xlarge, 2, 50, 0, 0, 96, 786432, 0) \
ROW(hpc7a, 96xlarge, 2, 50, 0, 0, 192, 786432, 0) \
ROW(hpc7g, 16xlarge, 4, 50, 1, 0, 64, 131072, 0) \
ROW(hpc7g, 4xlarge, 4, 50, 1, 0, 16, 131072, 0) \
ROW(hpc7g, 8xlarge, 4, 50, 1, 0, 32, 131072, 0) \
ROW(hpc8a, 96xlarge, 2, 50, 0, 0, 192, 786432, 0) \
ROW(hs1, 8xlarge, 8, 30, 0, 0, 0, 0, 0) \
ROW(i2, 2xlarge, 4, 15, 0, 0, 8, 62464, 0) \
ROW(i2, 4xlarge, 8, 30, 0, 0, 16, 124928, 0) \
ROW(i2, 8xlarge, 8, 30, 0, 0, 32, 249856, 0) \
ROW(i2, xlarge, 4, 15, 0, 0, 4, 31232, 0) \
ROW(i3, 16xlarge, 15, 50, 0, 0, 64, 499712, 15200) \
ROW(i3, 2xlarge, 4, 15, 0, 0, 8, 62464, 1900) \
ROW(i3, 4xlarge, 8, 30, 0, 0, 16, 124928, 3800) \
ROW(i3, 8xlarge, 8, 30, 0, 0, 32, 249856, 7600) \
ROW(i3, large, 3, 10, 0, 0, 2, 15616, 475) \
ROW(i3, xlarge, 4, 15, 0, 0, 4, 31232, 950) \
ROW(i3en, 12xlarge, 8, 30, 0, 0, 48, 393216, 30000) \
ROW(i3en, 24xlarge, 15, 50, 0, 0, 96, 786432, 60000) \
ROW(i3en, 2xlarge, 4, 15, 0, 0, 8, 65536, 5000) \
ROW(i3en, 3xlarge, 4, 15, 0, 0, 12, 98304, 7500) \
ROW(i3en, 6xlarge, 8, 30, 0, 0, 24, 196608, 15000) \
ROW(i3en, large, 3, 10, 0, 0, 2, 16384, 1250) \
ROW(i3en, metal, 15, 50, 0, 0, 96, 786432, 60000) \
ROW(i3en, xlarge, 4, 15, 0, 0, 4, 32768, 2500) \
ROW(i4g, 16xlarge, 15, 50, 1, 0, 64, 524288, 15000) \
ROW(i4g, 2xlarge, 4, 15, 1, 0, 8, 65536, 1875) \
ROW(i4g, 4xlarge, 8, 30, 1, 0, 16, 131072, 3750) \
ROW(i4g, 8xlarge, 8, 30, 1, 0, 32, 262144, 7500) \
ROW(i4g, large, 3, 10, 1, 0, 2, 16384, 468) \
ROW(i4g, xlarge, 4, 15, 1, 0, 4, 32768, 937) \
ROW(i4i, 12xlarge, 8, 30, 0, 0, 48, 393216, 11250) \
ROW(i4i, 16xlarge, 15, 50, 0, 0, 64, 524288, 15000) \
ROW(i4i, 24xlarge, 15, 30, 0, 0, 96, 786432, 22500) \
ROW(i4i, 2xlarge, 4, 15, 0, 0, 8, 65536, 1875) \
ROW(i4i, 32xlarge, 15, 50, 0, 0, 128, 1048576, 30000) \
ROW(i4i, 4xlarge, 8, 30, 0, 0, 16, 131072, 3750) \
ROW(i4i, 8xlarge, 8, 30, 0, 0, 32, 262144, 7500) \
ROW(i4i, large, 3, 10, 0, 0, 2, 16384, 468) \
ROW(i4i, metal, 15, 50, 0, 0, 128, 1048576, 30000) \
ROW(i4i, xlarge, 4, 15, 0, 0, 4, 32768, 937) \
ROW(i7i, 12xlarge, 8, 30, 0, 0, 48, 393216, 11250) \
ROW(i7i, 16xlarge, 15, 50, 0, 0, 64, 524288, 15000) \
ROW(i7i, 24xlarge, 15, 50, 0, 0, 96, 786432, 22500) \
ROW(i7i, 2xlarge, 4, 15, 0, 0, 8, 65536, 1875) \
ROW(i7i, 48xlarge, 15, 50, 0, 0, 192, 1572864, 45000) \
ROW(i7i, 4xlarge, 8, 30, 0, 0, 16, 131072, 3750) \
ROW(i7i, 8xlarge, 8, 30, 0, 0, 32, 262144, 7500) \
ROW(i7i, large, 3, 10, 0, 0, 2, 16384, 468) \
ROW(i7i, metal_24xl, 15, 50, 0, 0, 96, 786432, 22500) \
ROW(i7i, metal_48xl, 15, 50, 0, 0, 192, 1572864, 45000) \
ROW(i7i, xlarge, 4, 15, 0, 0, 4, 32768, 937) \
ROW(i7ie, 12xlarge, 8, 50, 0, 0, 48, 393216, 30000) \
ROW(i7ie, 18xlarge, 15, 50, 0, 0, 72, 589824, 45000) \
ROW(i7ie, 24xlarge, 15, 50, 0, 0, 96, 786432, 60000) \
ROW(i7ie, 2xlarge, 4, 15, 0, 0, 8, 65536, 5000) \
ROW(i7ie, 3xlarge, 4, 15, 0, 0, 12, 98304, 7500) \
ROW(i7ie, 48xlarge, 15, 50, 0, 0, 192, 1572864, 120000) \
ROW(i7ie, 6xlarge, 8, 30, 0, 0, 24, 196608, 15000) \
ROW(i7ie, large, 3, 10, 0, 0, 2, 16384, 1250) \
ROW(i7ie, metal_24xl, 15, 50, 0, 0, 96, 786432, 60000) \
ROW(i7ie, metal_48xl, 15, 50, 0, 0, 192, 1572864, 120000) \
ROW(i7ie, xlarge, 4, 15, 0, 0, 4, 32768, 2500) \
ROW(i8g, 12xlarge, 8, 30, 1, 0, 48, 393216, 11250) \
ROW(i8g, 16xlarge, 15, 50, 1, 0, 64, 524288, 15000) \
ROW(i8g, 24xlarge, 15, 50, 1, 0, 96, 786432, 22500) \
ROW(i8g, 2xlarge, 4, 15, 1, 0, 8, 65536, 1875) \
ROW(i8g, 48xlarge, 15, 50, 1, 0, 192, 1572864, 45000) \
ROW(i8g, 4xlarge, 8, 30, 1, 0, 16, 131072, 3750) \
ROW(i8g, 8xlarge, 8, 30, 1, 0, 32, 262144, 7500) \
ROW(i8g, large, 3, 10, 1, 0, 2, 16384, 468) \
ROW(i8g, metal_24xl, 15, 50, 1, 0, 96, 786432, 22500) \
ROW(i8g, metal_48xl, 15, 50, 1, 0, 192, 1572864, 45000) \
ROW(i8g, xlarge, 4, 15, 1, 0, 4, 32768, 937) \
ROW(i8ge, 12xlarge, 12, 30, 1, 0, 48, 393216, 30000) \
ROW(i8ge, 18xlarge, 16, 50, 1, 0, 72, 589824, 45000) \
ROW(i8ge, 24xlarge, 16, 50, 1, 0, 96, 786432, 60000) \
ROW(i8ge, 2xlarge, 4, 15, 1, 0, 8, 65536, 5000) \
ROW(i8ge, 3xlarge, 6, 30, 1, 0, 12, 98304, 7500) \
ROW(i8ge, 48xlarge, 24, 50, 1, 0, 192, 1572864, 120000) \
ROW(i8ge, 6xlarge, 10, 30, 1, 0, 24, 196608, 15000) \
ROW(i8ge, large, 3, 10, 1, 0, 2, 16384, 1250) \
ROW(i8ge, metal_24xl, 16, 50, 1, 0, 96, 786432, 60000) \
ROW(i8ge, metal_48xl, 24, 50, 1, 0, 192, 1572864, 120000) \
ROW(i8ge, xlarge, 4, 15, 1, 0, 4, 32768, 2500) \
ROW(im4gn, 16xlarge, 15, 50, 1, 0, 64, 262144, 30000) \
ROW(im4gn, 2xlarge, 4, 15, 1, 0, 8, 32768, 3750) \
ROW(im4gn, 4xlarge, 8, 30, 1, 0, 16, 65536, 7500) \
ROW(im4gn, 8xlarge, 8, 30, 1, 0, 32, 131072, 15000) \
ROW(im4gn, large, 3, 10, 1, 0, 2, 8192, 937) \
ROW(im4gn, xlarge, 4, 15, 1, 0, 4, 16384, 1875) \
ROW(inf1, 24xlarge, 11, 30, 0, 0, 96, 196608, 0) \
ROW(inf1, 2xlarge, 4, 10, 0, 0, 8, 16384, 0) \
ROW(inf1, 6xlarge, 8, 30, 0, 0, 24, 49152, 0) \
ROW(inf1, xlarge, 4, 10, 0, 0, 4, 8192, 0) \
ROW(inf2, 24xlarge, 15, 50, 0, 0, 96, 393216, 0) \
ROW(inf2, 48xlarge, 15, 50, 0, 0, 192, 786432, 0) \
ROW(inf2, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(inf2, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(is4gen, 2xlarge, 4, 15, 1, 0, 8, 49152, 7500) \
ROW(is4gen, 4xlarge, 8, 30, 1, 0, 16, 98304, 15000) \
ROW(is4gen, 8xlarge, 8, 30, 1, 0, 32, 196608, 30000) \
ROW(is4gen, large, 3, 10, 1, 0, 2, 12288, 1875) \
ROW(is4gen, medium, 2, 4, 1, 0, 1, 6144, 937) \
ROW(is4gen, xlarge, 4, 15, 1, 0, 4, 24576, 3750) \
ROW(m1, large, 3, 10, 0, 0, 2, 7680, 0) \
ROW(m1, medium, 2, 6, 0, 0, 1, 3788, 0) \
ROW(m1, small, 2, 4, 0, 0, 1, 1740, 0) \
ROW(m1, xlarge, 4, 15, 0, 0, 4, 15360, 0) \
ROW(m2, 2xlarge, 4, 30, 0, 0, 4, 35020, 0) \
ROW(m2, 4xlarge, 8, 30, 0, 0, 8, 70041, 0) \
ROW(m2, xlarge, 4, 15, 0, 0, 2, 17510, 0) \
ROW(m3, 2xlarge, 4, 30, 0, 0, 8, 30720, 0) \
ROW(m3, large, 3, 10, 0, 0, 2, 7680, 0) \
ROW(m3, medium, 2, 6, 0, 0, 1, 3840, 0) \
ROW(m3, xlarge, 4, 15, 0, 0, 4, 15360, 0) \
ROW(m4, 10xlarge, 8, 30, 0, 0, 40, 163840, 0) \
ROW(m4, 16xlarge, 8, 30, 0, 0, 64, 262144, 0) \
ROW(m4, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m4, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m4, large, 2, 10, 0, 0, 2, 8192, 0) \
ROW(m4, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m5, 12xlarge, 8, 30, 0, 0, 48, 196608, 0) \
ROW(m5, 16xlarge, 15, 50, 0, 0, 64, 262144, 0) \
ROW(m5, 24xlarge, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m5, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m5, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m5, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(m5, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m5, metal, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m5, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m5a, 12xlarge, 8, 30, 0, 0, 48, 196608, 0) \
ROW(m5a, 16xlarge, 15, 50, 0, 0, 64, 262144, 0) \
ROW(m5a, 24xlarge, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m5a, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m5a, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m5a, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(m5a, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m5a, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m5ad, 12xlarge, 8, 30, 0, 0, 48, 196608, 1800) \
ROW(m5ad, 16xlarge, 15, 50, 0, 0, 64, 262144, 2400) \
ROW(m5ad, 24xlarge, 15, 50, 0, 0, 96, 393216, 3600) \
ROW(m5ad, 2xlarge, 4, 15, 0, 0, 8, 32768, 300) \
ROW(m5ad, 4xlarge, 8, 30, 0, 0, 16, 65536, 600) \
ROW(m5ad, 8xlarge, 8, 30, 0, 0, 32, 131072, 1200) \
ROW(m5ad, large, 3, 10, 0, 0, 2, 8192, 75) \
ROW(m5ad, xlarge, 4, 15, 0, 0, 4, 16384, 150) \
ROW(m5d, 12xlarge, 8, 30, 0, 0, 48, 196608, 1800) \
ROW(m5d, 16xlarge, 15, 50, 0, 0, 64, 262144, 2400) \
ROW(m5d, 24xlarge, 15, 50, 0, 0, 96, 393216, 3600) \
ROW(m5d, 2xlarge, 4, 15, 0, 0, 8, 32768, 300) \
ROW(m5d, 4xlarge, 8, 30, 0, 0, 16, 65536, 600) \
ROW(m5d, 8xlarge, 8, 30, 0, 0, 32, 131072, 1200) \
ROW(m5d, large, 3, 10, 0, 0, 2, 8192, 75) \
ROW(m5d, metal, 15, 50, 0, 0, 96, 393216, 3600) \
ROW(m5d, xlarge, 4, 15, 0, 0, 4, 16384, 150) \
ROW(m5dn, 12xlarge, 8, 30, 0, 0, 48, 196608, 1800) \
ROW(m5dn, 16xlarge, 15, 50, 0, 0, 64, 262144, 2400) \
ROW(m5dn, 24xlarge, 15, 50, 0, 0, 96, 393216, 3600) \
ROW(m5dn, 2xlarge, 4, 15, 0, 0, 8, 32768, 300) \
ROW(m5dn, 4xlarge, 8, 30, 0, 0, 16, 65536, 600) \
ROW(m5dn, 8xlarge, 8, 30, 0, 0, 32, 131072, 1200) \
ROW(m5dn, large, 3, 10, 0, 0, 2, 8192, 75) \
ROW(m5dn, metal, 15, 50, 0, 0, 96, 393216, 3600) \
ROW(m5dn, xlarge, 4, 15, 0, 0, 4, 16384, 150) \
ROW(m5n, 12xlarge, 8, 30, 0, 0, 48, 196608, 0) \
ROW(m5n, 16xlarge, 15, 50, 0, 0, 64, 262144, 0) \
ROW(m5n, 24xlarge, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m5n, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m5n, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m5n, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(m5n, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m5n, metal, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m5n, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m5zn, 12xlarge, 15, 50, 0, 0, 48, 196608, 0) \
ROW(m5zn, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m5zn, 3xlarge, 8, 30, 0, 0, 12, 49152, 0) \
ROW(m5zn, 6xlarge, 8, 30, 0, 0, 24, 98304, 0) \
ROW(m5zn, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m5zn, metal, 15, 50, 0, 0, 48, 196608, 0) \
ROW(m5zn, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m6a, 12xlarge, 8, 30, 0, 0, 48, 196608, 0) \
ROW(m6a, 16xlarge, 15, 50, 0, 0, 64, 262144, 0) \
ROW(m6a, 24xlarge, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m6a, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m6a, 32xlarge, 15, 50, 0, 0, 128, 524288, 0) \
ROW(m6a, 48xlarge, 15, 50, 0, 0, 192, 786432, 0) \
ROW(m6a, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m6a, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(m6a, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m6a, metal, 15, 50, 0, 0, 192, 786432, 0) \
ROW(m6a, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m6g, 12xlarge, 8, 30, 1, 0, 48, 196608, 0) \
ROW(m6g, 16xlarge, 15, 50, 1, 0, 64, 262144, 0) \
ROW(m6g, 2xlarge, 4, 15, 1, 0, 8, 32768, 0) \
ROW(m6g, 4xlarge, 8, 30, 1, 0, 16, 65536, 0) \
ROW(m6g, 8xlarge, 8, 30, 1, 0, 32, 131072, 0) \
ROW(m6g, large, 3, 10, 1, 0, 2, 8192, 0) \
ROW(m6g, medium, 2, 4, 1, 0, 1, 4096, 0) \
ROW(m6g, metal, 15, 50, 1, 0, 64, 262144, 0) \
ROW(m6g, xlarge, 4, 15, 1, 0, 4, 16384, 0) \
ROW(m6gd, 12xlarge, 8, 30, 1, 0, 48, 196608, 2850) \
ROW(m6gd, 16xlarge, 15, 50, 1, 0, 64, 262144, 3800) \
ROW(m6gd, 2xlarge, 4, 15, 1, 0, 8, 32768, 474) \
ROW(m6gd, 4xlarge, 8, 30, 1, 0, 16, 65536, 950) \
ROW(m6gd, 8xlarge, 8, 30, 1, 0, 32, 131072, 1900) \
ROW(m6gd, large, 3, 10, 1, 0, 2, 8192, 118) \
ROW(m6gd, medium, 2, 4, 1, 0, 1, 4096, 59) \
ROW(m6gd, metal, 15, 50, 1, 0, 64, 262144, 3800) \
ROW(m6gd, xlarge, 4, 15, 1, 0, 4, 16384, 237) \
ROW(m6i, 12xlarge, 8, 30, 0, 0, 48, 196608, 0) \
ROW(m6i, 16xlarge, 15, 50, 0, 0, 64, 262144, 0) \
ROW(m6i, 24xlarge, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m6i, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m6i, 32xlarge, 15, 50, 0, 0, 128, 524288, 0) \
ROW(m6i, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m6i, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(m6i, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m6i, metal, 15, 50, 0, 0, 128, 524288, 0) \
ROW(m6i, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m6id, 12xlarge, 8, 30, 0, 0, 48, 196608, 2850) \
ROW(m6id, 16xlarge, 15, 50, 0, 0, 64, 262144, 3800) \
ROW(m6id, 24xlarge, 15, 50, 0, 0, 96, 393216, 5700) \
ROW(m6id, 2xlarge, 4, 15, 0, 0, 8, 32768, 474) \
ROW(m6id, 32xlarge, 15, 50, 0, 0, 128, 524288, 7600) \
ROW(m6id, 4xlarge, 8, 30, 0, 0, 16, 65536, 950) \
ROW(m6id, 8xlarge, 8, 30, 0, 0, 32, 131072, 1900) \
ROW(m6id, large, 3, 10, 0, 0, 2, 8192, 118) \
ROW(m6id, metal, 15, 50, 0, 0, 128, 524288, 7600) \
ROW(m6id, xlarge, 4, 15, 0, 0, 4, 16384, 237) \
ROW(m6idn, 12xlarge, 8, 30, 0, 0, 48, 196608, 2850) \
ROW(m6idn, 16xlarge, 15, 50, 0, 0, 64, 262144, 3800) \
ROW(m6idn, 24xlarge, 15, 50, 0, 0, 96, 393216, 5700) \
ROW(m6idn, 2xlarge, 4, 15, 0, 0, 8, 32768, 474) \
ROW(m6idn, 32xlarge, 8, 50, 0, 0, 128, 524288, 7600) \
ROW(m6idn, 4xlarge, 8, 30, 0, 0, 16, 65536, 950) \
ROW(m6idn, 8xlarge, 8, 30, 0, 0, 32, 131072, 1900) \
ROW(m6idn, large, 3, 10, 0, 0, 2, 8192, 118) \
ROW(m6idn, metal, 8, 50, 0, 0, 128, 524288, 7600) \
ROW(m6idn, xlarge, 4, 15, 0, 0, 4, 16384, 237) \
ROW(m6in, 12xlarge, 8, 30, 0, 0, 48, 196608, 0) \
ROW(m6in, 16xlarge, 15, 50, 0, 0, 64, 262144, 0) \
ROW(m6in, 24xlarge, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m6in, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m6in, 32xlarge, 8, 50, 0, 0, 128, 524288, 0) \
ROW(m6in, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m6in, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(m6in, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m6in, metal, 8, 50, 0, 0, 128, 524288, 0) \
ROW(m6in, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m7a, 12xlarge, 8, 30, 0, 0, 48, 196608, 0) \
ROW(m7a, 16xlarge, 15, 50, 0, 0, 64, 262144, 0) \
ROW(m7a, 24xlarge, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m7a, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m7a, 32xlarge, 15, 50, 0, 0, 128, 524288, 0) \
ROW(m7a, 48xlarge, 15, 50, 0, 0, 192, 786432, 0) \
ROW(m7a, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m7a, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(m7a, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m7a, medium, 2, 4, 0, 0, 1, 4096, 0) \
ROW(m7a, metal_48xl, 15, 50, 0, 0, 192, 786432, 0) \
ROW(m7a, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m7g, 12xlarge, 8, 30, 1, 0, 48, 196608, 0) \
ROW(m7g, 16xlarge, 15, 50, 1, 0, 64, 262144, 0) \
ROW(m7g, 2xlarge, 4, 15, 1, 0, 8, 32768, 0) \
ROW(m7g, 4xlarge, 8, 30, 1, 0, 16, 65536, 0) \
ROW(m7g, 8xlarge, 8, 30, 1, 0, 32, 131072, 0) \
ROW(m7g, large, 3, 10, 1, 0, 2, 8192, 0) \
ROW(m7g, medium, 2, 4, 1, 0, 1, 4096, 0) \
ROW(m7g, metal, 15, 50, 1, 0, 64, 262144, 0) \
ROW(m7g, xlarge, 4, 15, 1, 0, 4, 16384, 0) \
ROW(m7gd, 12xlarge, 8, 30, 1, 0, 48, 196608, 2850) \
ROW(m7gd, 16xlarge, 15, 50, 1, 0, 64, 262144, 3800) \
ROW(m7gd, 2xlarge, 4, 15, 1, 0, 8, 32768, 474) \
ROW(m7gd, 4xlarge, 8, 30, 1, 0, 16, 65536, 950) \
ROW(m7gd, 8xlarge, 8, 30, 1, 0, 32, 131072, 1900) \
ROW(m7gd, large, 3, 10, 1, 0, 2, 8192, 118) \
ROW(m7gd, medium, 2, 4, 1, 0, 1, 4096, 59) \
ROW(m7gd, metal, 15, 50, 1, 0, 64, 262144, 3800) \
ROW(m7gd, xlarge, 4, 15, 1, 0, 4, 16384, 237) \
ROW(m7i_flex, 12xlarge, 8, 30, 0, 0, 48, 196608, 0) \
ROW(m7i_flex, 16xlarge, 15, 50, 0, 0, 64, 262144, 0) \
ROW(m7i_flex, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m7i_flex, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m7i_flex, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(m7i_flex, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m7i_flex, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m7i, 12xlarge, 8, 30, 0, 0, 48, 196608, 0) \
ROW(m7i, 16xlarge, 15, 50, 0, 0, 64, 262144, 0) \
ROW(m7i, 24xlarge, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m7i, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(m7i, 48xlarge, 15, 50, 0, 0, 192, 786432, 0) \
ROW(m7i, 4xlarge, 8, 30, 0, 0, 16, 65536, 0) \
ROW(m7i, 8xlarge, 8, 30, 0, 0, 32, 131072, 0) \
ROW(m7i, large, 3, 10, 0, 0, 2, 8192, 0) \
ROW(m7i, metal_24xl, 15, 50, 0, 0, 96, 393216, 0) \
ROW(m7i, metal_48xl, 15, 50, 0, 0, 192, 786432, 0) \
ROW(m7i, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(m8a, 12xlarge, 12, 64, 0, 0, 48, 196608, 0) \
ROW(m8a, 16xlarge, 16, 64, 0, 0, 64, 262144, 0) \
ROW(m8a, 24xlarge, 16, 64, 0, 0, 96, 393216, 0) \
ROW(m8a, 2xlarge, 4, 40, 0, 0, 8, 32768, 0) \
ROW(m8a, 48xlarge, 24, 64, 0, 0, 192, 786432, 0) \
ROW(m8a, 4xlarge, 8, 40, 0, 0, 16, 65536, 0) \
ROW(m8a, 8xlarge, 10, 40, 0, 0, 32, 131072, 0) \
ROW(m8a, large, 3, 20, 0, 0, 2, 8192, 0) \
ROW(m8a, medium, 2, 4, 0, 0, 1, 4096, 0) \
ROW(m8a, metal_24xl, 16, 64, 0, 0, 96, 393216, 0) \
ROW(m8a, metal_48xl, 24, 64, 0, 0, 192, 786432, 0) \
ROW(m8a, xlarge, 4, 20, 0, 0, 4, 16384, 0) \
ROW(m8azn, 12xlarge, 16, 64, 0, 0, 48, 196608, 0) \
ROW(m8azn, 24xlarge, 16, 64, 0, 0, 96, 393216, 0) \
ROW(m8azn, 3xlarge, 8, 40, 0, 0, 12, 49152, 0) \
ROW(m8azn, 6xlarge, 8, 40, 0, 0, 24, 98304, 0) \
ROW(m8azn, large, 4, 20, 0, 0, 2, 8192, 0) \
ROW(m8azn, medium, 3, 4, 0, 0, 1, 4096, 0) \
ROW(m8azn, metal_12xl, 16, 64, 0, 0, 48, 196608, 0) \
ROW(m8azn, metal_24xl, 16, 64, 0, 0, 96, 393216, 0) \
ROW(m8azn, xlarge, 4, 20, 0, 0, 4, 16384, 0) \
ROW(m8g, 12xlarge, 8, 30, 1, 0, 48, 196608, 0) \
ROW(m8g, 16xlarge, 15, 50, 1, 0, 64, 262144, 0) \
ROW(m8g, 24xlarge, 15, 50, 1, 0, 96, 393216, 0) \
ROW(m8g, 2xlarge, 4, 15, 1, 0, 8, 32768, 0) \
ROW(m8g, 48xlarge, 15, 50, 1, 0, 192, 786432, 0) \
ROW(m8g, 4xlarge, 8, 30, 1, 0, 16, 65536, 0) \
ROW(m8g, 8xlarge, 8, 30, 1, 0, 32, 131072, 0) \
ROW(m8g, large, 3, 10, 1, 0, 2, 8192, 0) \
ROW(m8g, medium, 2, 4, 1, 0, 1, 4096, 0) \
ROW(m8g, metal_24xl, 15, 50, 1, 0, 96, 393216, 0) \
ROW(m8g, metal_48xl, 15, 50, 1, 0, 192, 786432, 0) \
ROW(m8g, xlarge, 4, 15, 1, 0, 4, 16384, 0) \
ROW(m8gb, 12xlarge, 12, 30, 1, 0, 48, 196608, 0) \
ROW(m8gb, 16xlarge, 16, 50, 1, 0, 64, 262144, 0) \
ROW(m8gb, 24xlarge, 24, 50, 1, 0, 96, 393216, 0) \
ROW(m8gb, 2xlarge, 4, 15, 1, 0, 8, 32768, 0) \
ROW(m8gb, 48xlarge, 12, 50, 1, 0, 192, 786432, 0) \
ROW(m8gb, 4xlarge, 8, 30, 1, 0, 16, 65536, 0) \
ROW(m8gb, 8xlarge, 10, 30, 1, 0, 32, 131072, 0) \
ROW(m8gb, large, 3, 10, 1, 0, 2, 8192, 0) \
ROW(m8gb, medium, 2, 4, 1, 0, 1, 4096, 0) \
ROW(m8gb, metal_24xl, 24, 50, 1, 0, 96, 393216, 0) \
ROW(m8gb, metal_48xl, 12, 50, 1, 0, 192, 786432, 0) \
ROW(m8gb, xlarge, 4, 15, 1, 0, 4, 16384, 0) \
ROW(m8gd, 12xlarge, 8, 30, 1, 0, 48, 196608, 2850) \
ROW(m8gd, 16xlarge, 15, 50, 1, 0, 64, 262144, 3800) \
ROW(m8gd, 24xlarge, 15, 50, 1, 0, 96, 393216, 5700) \
ROW(m8gd, 2xlarge, 4, 15, 1, 0, 8, 32768, 474) \
ROW(m8gd, 48xlarge, 15, 50, 1, 0, 192, 786432, 11400) \
ROW(m8gd, 4xlarge, 8, 30, 1, 0, 16, 65536, 950) \
ROW(m8gd, 8xlarge, 8, 30, 1, 0, 32, 131072, 1900) \
ROW(m8gd, large, 3, 10, 1, 0, 2, 8192, 118) \
ROW(m8gd, medium, 2, 4, 1, 0, 1, 4096, 59) \
ROW(m8gd, metal_24xl, 15, 50, 1, 0, 96, 393216, 5700) \
ROW(m8gd, metal_48xl, 15, 50, 1, 0, 192, 786432, 11400) \
ROW(m8gd, xlarge, 4, 15, 1, 0, 4, 16384, 237) \
ROW(m8gn, 12xlarge, 12, 30, 1, 0, 48, 196608, 0) \
ROW(m8gn, 16xlarge, 16, 50, 1, 0, 64, 262144, 0) \
ROW(m8gn, 24xlarge, 24, 50, 1, 0, 96, 393216, 0) \
ROW(m8gn, 2xlarge, 4, 15, 1, 0, 8, 32768, 0) \
ROW(m8gn, 48xlarge, 12, 50, 1, 0, 192, 786432, 0) \
ROW(m8gn, 4xlarge, 8, 30, 1, 0, 16, 65536, 0) \
ROW(m8gn, 8xlarge, 10, 30, 1, 0, 32, 131072, 0) \
ROW(m8gn, large, 3, 10, 1, 0, 2, 8192, 0) \
ROW(m8gn, medium, 2, 4, 1, 0, 1, 4096, 0) \
ROW(m8gn, metal_24xl, 24, 50, 1, 0, 96, 393216, 0) \
ROW(m8gn, metal_48xl, 12, 50, 1, 0, 192, 786432, 0) \
ROW(m8gn, xlarge, 4, 15, 1, 0, 4, 16384, 0) \
ROW(m8i_flex, 12xlarge, 12, 50, 0, 0, 48, 196608, 0) \
ROW(m8i_flex, 16xlarge, 16, 64, 0, 0, 64, 262144, 0) \
ROW(m8i_flex, 2xlarge, 4, 30, 0, 0, 8, 32768, 0) \
ROW(m8i_flex, 4xlarge, 8, 50, 0, 0, 16, 65536, 0) \
ROW(m8i_flex, 8xlarge, 10, 50, 0, 0, 32, 131072, 0) \
ROW(m8i_flex, large, 3, 20, 0, 0, 2, 8192, 0) \
ROW(m8i_flex, xlarge, 4, 30, 0, 0, 4, 16384, 0) \
ROW(m8i, 12xlarge, 12, 50, 0, 0, 48, 196608, 0) \
ROW(m8i, 16xlarge, 16, 64, 0, 0, 64, 262144, 0) \
ROW(m8i, 24xlarge, 16, 64, 0, 0, 96, 393216, 0) \
ROW(m8i, 2xlarge, 4, 30, 0, 0, 8, 32768, 0) \
ROW(m8i, 32xlarge, 24, 64, 0, 0, 128, 524288, 0) \
ROW(m8i, 48xlarge, 24, 64, 0, 0, 192, 786432, 0) \
ROW(m8i, 4xlarge, 8, 50, 0, 0, 16, 65536, 0) \
ROW(m8i, 8xlarge, 10, 50, 0, 0, 32, 131072, 0) \
ROW(m8i, 96xlarge, 24, 64, 0, 0, 384, 1572864, 0) \
ROW(m8i, large, 3, 20, 0, 0, 2, 8192, 0) \
ROW(m8i, metal_48xl, 24, 64, 0, 0, 192, 786432, 0) \
ROW(m8i, metal_96xl, 24, 64, 0, 0, 384, 1572864, 0) \
ROW(m8i, xlarge, 4, 30, 0, 0, 4, 16384, 0) \
ROW(m8ib, 12xlarge, 12, 50, 0, 0, 48, 196608, 0) \
ROW(m8ib, 16xlarge, 16, 64, 0, 0, 64, 262144, 0) \
ROW(m8ib, 24xlarge, 16, 64, 0, 0, 96, 393216, 0) \
ROW(m8ib, 2xlarge, 4, 30, 0, 0, 8, 32768, 0) \
ROW(m8ib, 32xlarge, 16, 64, 0, 0, 128, 524288, 0) \
ROW(m8ib, 48xlarge, 24, 64, 0, 0, 192, 786432, 0) \
ROW(m8ib, 4xlarge, 8, 50, 0, 0, 16, 65536, 0) \
ROW(m8ib, 8xlarge, 8, 50, 0, 0, 32, 131072, 0) \
ROW(m8ib, 96xlarge, 12, 64, 0, 0, 384, 1572864, 0) \
ROW(m8ib, large, 4, 20, 0, 0, 2, 8192, 0) \
ROW(m8ib, metal_48xl, 24, 64, 0, 0, 192, 786432, 0) \
ROW(m8ib, metal_96xl, 12, 64, 0, 0, 384, 1572864, 0) \
ROW(m8ib, xlarge, 4, 30, 0, 0, 4, 16384, 0) \
ROW(m8id, 12xlarge, 12, 50, 0, 0, 48, 196608, 2850) \
ROW(m8id, 16xlarge, 16, 64, 0, 0, 64, 262144, 3800) \
ROW(m8id, 24xlarge, 16, 64, 0, 0, 96, 393216, 5700) \
ROW(m8id, 2xlarge, 4, 30, 0, 0, 8, 32768, 474) \
ROW(m8id, 32xlarge, 24, 64, 0, 0, 128, 524288, 7600) \
ROW(m8id, 48xlarge, 24, 64, 0, 0, 192, 786432, 11400) \
ROW(m8id, 4xlarge, 8, 50, 0, 0, 16, 65536, 950) \
ROW(m8id, 8xlarge, 10, 50, 0, 0, 32, 131072, 1900) \
ROW(m8id, 96xlarge, 24, 64, 0, 0, 384, 1572864, 22800) \
ROW(m8id, large, 3, 20, 0, 0, 2, 8192, 118) \
ROW(m8id, metal_48xl, 24, 64, 0, 0, 192, 786432, 11400) \
ROW(m8id, metal_96xl, 24, 64, 0, 0, 384, 1572864, 22800) \
ROW(m8id, xlarge, 4, 30, 0, 0, 4, 16384, 237) \
ROW(m8idb, 12xlarge, 12, 50, 0, 0, 48, 196608, 2850) \
ROW(m8idb, 16xlarge, 16, 64, 0, 0, 64, 262144, 3800) \
ROW(m8idb, 24xlarge, 16, 64, 0, 0, 96, 393216, 5700) \
ROW(m8idb, 2xlarge, 4, 30, 0, 0, 8, 32768, 474) \
ROW(m8idb, 32xlarge, 16, 64, 0, 0, 128, 524288, 7600) \
ROW(m8idb, 48xlarge, 24, 64, 0, 0, 192, 786432, 11400) \
ROW(m8idb, 4xlarge, 8, 50, 0, 0, 16, 65536, 950) \
ROW(m8idb, 8xlarge, 8, 50, 0, 0, 32, 131072, 1900) \
ROW(m8idb, 96xlarge, 12, 64, 0, 0, 384, 1572864, 22800) \
ROW(m8idb, large, 4, 20, 0, 0, 2, 8192, 118) \
ROW(m8idb, metal_48xl, 24, 64, 0, 0, 192, 786432, 11400) \
ROW(m8idb, metal_96xl, 12, 64, 0, 0, 384, 1572864, 22800) \
ROW(m8idb, xlarge, 4, 30, 0, 0, 4, 16384, 237) \
ROW(m8idn, 12xlarge, 12, 50, 0, 0, 48, 196608, 2850) \
ROW(m8idn, 16xlarge, 16, 64, 0, 0, 64, 262144, 3800) \
ROW(m8idn, 24xlarge, 16, 64, 0, 0, 96, 393216, 5700) \
ROW(m8idn, 2xlarge, 4, 30, 0, 0, 8, 32768, 474) \
ROW(m8idn, 32xlarge, 16, 64, 0, 0, 128, 524288, 7600) \
ROW(m8idn, 48xlarge, 24, 64, 0, 0, 192, 786432, 11400) \
ROW(m8idn, 4xlarge, 8, 50, 0, 0, 16, 65536, 950) \
ROW(m8idn, 8xlarge, 8, 50, 0, 0, 32, 131072, 1900) \
ROW(m8idn, 96xlarge, 12, 64, 0, 0, 384, 1572864, 22800) \
ROW(m8idn, large, 4, 20, 0, 0, 2, 8192, 118) \
ROW(m8idn, metal_48xl, 24, 64, 0, 0, 192, 786432, 11400) \
ROW(m8idn, metal_96xl, 12, 64, 0, 0, 384, 1572864, 22800) \
ROW(m8idn, xlarge, 4, 30, 0, 0, 4, 16384, 237) \
ROW(m8in, 12xlarge, 12, 50, 0, 0, 48, 196608, 0) \
ROW(m8in, 16xlarge, 16, 64, 0, 0, 64, 262144, 0) \
ROW(m8in, 24xlarge, 16, 64, 0, 0, 96, 393216, 0) \
ROW(m8in, 2xlarge, 4, 30, 0, 0, 8, 32768, 0) \
ROW(m8in, 32xlarge, 16, 64, 0, 0, 128, 524288, 0) \
ROW(m8in, 48xlarge, 24, 64, 0, 0, 192, 786432, 0) \
ROW(m8in, 4xlarge, 8, 50, 0, 0, 16, 65536, 0) \
ROW(m8in, 8xlarge, 8, 50, 0, 0, 32, 131072, 0) \
ROW(m8in, 96xlarge, 12, 64, 0, 0, 384, 1572864, 0) \
ROW(m8in, large, 4, 20, 0, 0, 2, 8192, 0) \
ROW(m8in, metal_48xl, 24, 64, 0, 0, 192, 786432, 0) \
ROW(m8in, metal_96xl, 12, 64, 0, 0, 384, 1572864, 0) \
ROW(m8in, xlarge, 4, 30, 0, 0, 4, 16384, 0) \
ROW(m8ine, 12xlarge, 12, 50, 0, 0, 48, 196608, 0) \
ROW(m8ine, 2xlarge, 4, 30, 0, 0, 8, 32768, 0) \
ROW(m8ine, 4xlarge, 8, 50, 0, 0, 16, 65536, 0) \
ROW(m8ine, 8xlarge, 8, 50, 0, 0, 32, 131072, 0) \
ROW(m8ine, large, 4, 20, 0, 0, 2, 8192, 0) \
ROW(m8ine, xlarge, 4, 30, 0, 0, 4, 16384, 0) \
ROW(m9g, 12xlarge, 12, 50, 1, 0, 48, 196608, 0) \
ROW(m9g, 16xlarge, 16, 64, 1, 0, 64, 262144, 0) \
ROW(m9g, 24xlarge, 24, 64, 1, 0, 96, 393216, 0) \
ROW(m9g, 2xlarge, 4, 30, 1, 0, 8, 32768, 0) \
ROW(m9g, 48xlarge, 24, 64, 1, 0, 192, 786432, 0) \
ROW(m9g, 4xlarge, 8, 50, 1, 0, 16, 65536, 0) \
ROW(m9g, 8xlarge, 10, 50, 1, 0, 32, 131072, 0) \
ROW(m9g, large, 3, 20, 1, 0, 2, 8192, 0) \
ROW(m9g, medium, 2, 20, 1, 0, 1, 4096, 0) \
ROW(m9g, metal_48xl, 24, 64, 1, 0, 192, 786432, 0) \
ROW(m9g, xlarge, 4, 30, 1, 0, 4, 16384, 0) \
ROW(m9gd, 12xlarge, 12, 50, 1, 0, 48, 196608, 2850) \
ROW(m9gd, 16xlarge, 16, 64, 1, 0, 64, 262144, 3800) \
ROW(m9gd, 24xlarge, 24, 64, 1, 0, 96, 393216, 5700) \
ROW(m9gd, 2xlarge, 4, 30, 1, 0, 8, 32768, 474) \
ROW(m9gd, 48xlarge, 24, 64, 1, 0, 192, 786432, 11400) \
ROW(m9gd, 4xlarge, 8, 50, 1, 0, 16, 65536, 950) \
ROW(m9gd, 8xlarge, 10, 50, 1, 0, 32, 131072, 1900) \
ROW(m9gd, large, 3, 20, 1, 0, 2, 8192, 118) \
ROW(m9gd, medium, 2, 20, 1, 0, 1, 4096, 59) \
ROW(m9gd, metal_48xl, 24, 64, 1, 0, 192, 786432, 11400) \
ROW(m9gd, xlarge, 4, 30, 1, 0, 4, 16384, 237) \
ROW(mac_m3ultra, metal, 8, 30, 0, 0, 0, 0, 0) \
ROW(mac_m4, metal, 8, 30, 0, 0, 0, 0, 0) \
ROW(mac_m4max, metal, 8, 30, 0, 0, 0, 0, 0) \
ROW(mac_m4pro, metal, 8, 30, 0, 0, 0, 0, 0) \
ROW(mac1, metal, 8, 30, 0, 0, 0, 0, 0) \
ROW(mac2_m1ultra, metal, 8, 30, 0, 0, 0, 0, 0) \
ROW(mac2_m2, metal, 8, 30, 0, 0, 0, 0, 0) \
ROW(mac2_m2pro, metal, 8, 30, 0, 0, 0, 0, 0) \
ROW(mac2, metal, 8, 30, 0, 0, 0, 0, 0) \
ROW(p3, 16xlarge, 8, 30, 0, 8, 64, 499712, 0) \
ROW(p3, 2xlarge, 4, 15, 0, 1, 8, 62464, 0) \
ROW(p3, 8xlarge, 8, 30, 0, 4, 32, 249856, 0) \
ROW(p3dn, 24xlarge, 15, 50, 0, 8, 96, 786432, 1800) \
ROW(p4d, 24xlarge, 15, 50, 0, 8, 96, 1179648, 8000) \
ROW(p4de, 24xlarge, 15, 50, 0, 8, 96, 1179648, 8000) \
ROW(p5, 48xlarge, 2, 50, 0, 8, 192, 2097152, 30400) \
ROW(p5, 4xlarge, 4, 30, 0, 1, 16, 262144, 3800) \
ROW(p5e, 48xlarge, 2, 50, 0, 8, 192, 2097152, 30400) \
ROW(p5en, 48xlarge, 4, 50, 0, 8, 192, 2097152, 30400) \
ROW(p6_b200, 48xlarge, 4, 50, 0, 8, 192, 2097152, 30400) \
ROW(p6_b300, 48xlarge, 4, 50, 0, 8, 192, 4194304, 30400) \
ROW(r3, 2xlarge, 4, 15, 0, 0, 8, 62464, 0) \
ROW(r3, 4xlarge, 8, 30, 0, 0, 16, 124928, 0) \
ROW(r3, 8xlarge, 8, 30, 0, 0, 32, 249856, 0) \
ROW(r3, large, 3, 10, 0, 0, 2, 15360, 0) \
ROW(r3, xlarge, 4, 15, 0, 0, 4, 31232, 0) \
ROW(r4, 16xlarge, 15, 50, 0, 0, 64, 499712, 0) \
ROW(r4, 2xlarge, 4, 15, 0, 0, 8, 62464, 0) \
ROW(r4, 4xlarge, 8, 30, 0, 0, 16, 124928, 0) \
ROW(r4, 8xlarge, 8, 30, 0, 0, 32, 249856, 0) \
ROW(r4, large, 3, 10, 0, 0, 2, 15616, 0) \
ROW(r4, xlarge, 4, 15, 0, 0, 4, 31232, 0) \
ROW(r5, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r5, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r5, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r5, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r5, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r5, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r5, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r5, metal, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r5, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r5a, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r5a, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r5a, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r5a, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r5a, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r5a, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r5a, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r5a, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r5ad, 12xlarge, 8, 30, 0, 0, 48, 393216, 1800) \
ROW(r5ad, 16xlarge, 15, 50, 0, 0, 64, 524288, 2400) \
ROW(r5ad, 24xlarge, 15, 50, 0, 0, 96, 786432, 3600) \
ROW(r5ad, 2xlarge, 4, 15, 0, 0, 8, 65536, 300) \
ROW(r5ad, 4xlarge, 8, 30, 0, 0, 16, 131072, 600) \
ROW(r5ad, 8xlarge, 8, 30, 0, 0, 32, 262144, 1200) \
ROW(r5ad, large, 3, 10, 0, 0, 2, 16384, 75) \
ROW(r5ad, xlarge, 4, 15, 0, 0, 4, 32768, 150) \
ROW(r5b, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r5b, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r5b, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r5b, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r5b, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r5b, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r5b, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r5b, metal, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r5b, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r5d, 12xlarge, 8, 30, 0, 0, 48, 393216, 1800) \
ROW(r5d, 16xlarge, 15, 50, 0, 0, 64, 524288, 2400) \
ROW(r5d, 24xlarge, 15, 50, 0, 0, 96, 786432, 3600) \
ROW(r5d, 2xlarge, 4, 15, 0, 0, 8, 65536, 300) \
ROW(r5d, 4xlarge, 8, 30, 0, 0, 16, 131072, 600) \
ROW(r5d, 8xlarge, 8, 30, 0, 0, 32, 262144, 1200) \
ROW(r5d, large, 3, 10, 0, 0, 2, 16384, 75) \
ROW(r5d, metal, 15, 50, 0, 0, 96, 786432, 3600) \
ROW(r5d, xlarge, 4, 15, 0, 0, 4, 32768, 150) \
ROW(r5dn, 12xlarge, 8, 30, 0, 0, 48, 393216, 1800) \
ROW(r5dn, 16xlarge, 15, 50, 0, 0, 64, 524288, 2400) \
ROW(r5dn, 24xlarge, 15, 50, 0, 0, 96, 786432, 3600) \
ROW(r5dn, 2xlarge, 4, 15, 0, 0, 8, 65536, 300) \
ROW(r5dn, 4xlarge, 8, 30, 0, 0, 16, 131072, 600) \
ROW(r5dn, 8xlarge, 8, 30, 0, 0, 32, 262144, 1200) \
ROW(r5dn, large, 3, 10, 0, 0, 2, 16384, 75) \
ROW(r5dn, metal, 15, 50, 0, 0, 96, 786432, 3600) \
ROW(r5dn, xlarge, 4, 15, 0, 0, 4, 32768, 150) \
ROW(r5n, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r5n, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r5n, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r5n, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r5n, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r5n, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r5n, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r5n, metal, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r5n, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r6a, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r6a, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r6a, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r6a, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r6a, 32xlarge, 15, 50, 0, 0, 128, 1048576, 0) \
ROW(r6a, 48xlarge, 15, 50, 0, 0, 192, 1572864, 0) \
ROW(r6a, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r6a, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r6a, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r6a, metal, 15, 50, 0, 0, 192, 1572864, 0) \
ROW(r6a, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r6g, 12xlarge, 8, 30, 1, 0, 48, 393216, 0) \
ROW(r6g, 16xlarge, 15, 50, 1, 0, 64, 524288, 0) \
ROW(r6g, 2xlarge, 4, 15, 1, 0, 8, 65536, 0) \
ROW(r6g, 4xlarge, 8, 30, 1, 0, 16, 131072, 0) \
ROW(r6g, 8xlarge, 8, 30, 1, 0, 32, 262144, 0) \
ROW(r6g, large, 3, 10, 1, 0, 2, 16384, 0) \
ROW(r6g, medium, 2, 4, 1, 0, 1, 8192, 0) \
ROW(r6g, metal, 15, 50, 1, 0, 64, 524288, 0) \
ROW(r6g, xlarge, 4, 15, 1, 0, 4, 32768, 0) \
ROW(r6gd, 12xlarge, 8, 30, 1, 0, 48, 393216, 2850) \
ROW(r6gd, 16xlarge, 15, 50, 1, 0, 64, 524288, 3800) \
ROW(r6gd, 2xlarge, 4, 15, 1, 0, 8, 65536, 474) \
ROW(r6gd, 4xlarge, 8, 30, 1, 0, 16, 131072, 950) \
ROW(r6gd, 8xlarge, 8, 30, 1, 0, 32, 262144, 1900) \
ROW(r6gd, large, 3, 10, 1, 0, 2, 16384, 118) \
ROW(r6gd, medium, 2, 4, 1, 0, 1, 8192, 59) \
ROW(r6gd, metal, 15, 50, 1, 0, 64, 524288, 3800) \
ROW(r6gd, xlarge, 4, 15, 1, 0, 4, 32768, 237) \
ROW(r6i, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r6i, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r6i, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r6i, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r6i, 32xlarge, 15, 50, 0, 0, 128, 1048576, 0) \
ROW(r6i, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r6i, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r6i, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r6i, metal, 15, 50, 0, 0, 128, 1048576, 0) \
ROW(r6i, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r6id, 12xlarge, 8, 30, 0, 0, 48, 393216, 2850) \
ROW(r6id, 16xlarge, 15, 50, 0, 0, 64, 524288, 3800) \
ROW(r6id, 24xlarge, 15, 50, 0, 0, 96, 786432, 5700) \
ROW(r6id, 2xlarge, 4, 15, 0, 0, 8, 65536, 474) \
ROW(r6id, 32xlarge, 15, 50, 0, 0, 128, 1048576, 7600) \
ROW(r6id, 4xlarge, 8, 30, 0, 0, 16, 131072, 950) \
ROW(r6id, 8xlarge, 8, 30, 0, 0, 32, 262144, 1900) \
ROW(r6id, large, 3, 10, 0, 0, 2, 16384, 118) \
ROW(r6id, metal, 15, 50, 0, 0, 128, 1048576, 7600) \
ROW(r6id, xlarge, 4, 15, 0, 0, 4, 32768, 237) \
ROW(r6idn, 12xlarge, 8, 30, 0, 0, 48, 393216, 2850) \
ROW(r6idn, 16xlarge, 15, 50, 0, 0, 64, 524288, 3800) \
ROW(r6idn, 24xlarge, 15, 50, 0, 0, 96, 786432, 5700) \
ROW(r6idn, 2xlarge, 4, 15, 0, 0, 8, 65536, 474) \
ROW(r6idn, 32xlarge, 8, 50, 0, 0, 128, 1048576, 7600) \
ROW(r6idn, 4xlarge, 8, 30, 0, 0, 16, 131072, 950) \
ROW(r6idn, 8xlarge, 8, 30, 0, 0, 32, 262144, 1900) \
ROW(r6idn, large, 3, 10, 0, 0, 2, 16384, 118) \
ROW(r6idn, metal, 8, 50, 0, 0, 128, 1048576, 7600) \
ROW(r6idn, xlarge, 4, 15, 0, 0, 4, 32768, 237) \
ROW(r6in, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r6in, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r6in, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r6in, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r6in, 32xlarge, 8, 50, 0, 0, 128, 1048576, 0) \
ROW(r6in, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r6in, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r6in, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r6in, metal, 8, 50, 0, 0, 128, 1048576, 0) \
ROW(r6in, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r7a, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r7a, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r7a, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r7a, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r7a, 32xlarge, 15, 50, 0, 0, 128, 1048576, 0) \
ROW(r7a, 48xlarge, 15, 50, 0, 0, 192, 1572864, 0) \
ROW(r7a, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r7a, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r7a, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r7a, medium, 2, 4, 0, 0, 1, 8192, 0) \
ROW(r7a, metal_48xl, 15, 50, 0, 0, 192, 1572864, 0) \
ROW(r7a, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r7g, 12xlarge, 8, 30, 1, 0, 48, 393216, 0) \
ROW(r7g, 16xlarge, 15, 50, 1, 0, 64, 524288, 0) \
ROW(r7g, 2xlarge, 4, 15, 1, 0, 8, 65536, 0) \
ROW(r7g, 4xlarge, 8, 30, 1, 0, 16, 131072, 0) \
ROW(r7g, 8xlarge, 8, 30, 1, 0, 32, 262144, 0) \
ROW(r7g, large, 3, 10, 1, 0, 2, 16384, 0) \
ROW(r7g, medium, 2, 4, 1, 0, 1, 8192, 0) \
ROW(r7g, metal, 15, 50, 1, 0, 64, 524288, 0) \
ROW(r7g, xlarge, 4, 15, 1, 0, 4, 32768, 0) \
ROW(r7gd, 12xlarge, 8, 30, 1, 0, 48, 393216, 2850) \
ROW(r7gd, 16xlarge, 15, 50, 1, 0, 64, 524288, 3800) \
ROW(r7gd, 2xlarge, 4, 15, 1, 0, 8, 65536, 474) \
ROW(r7gd, 4xlarge, 8, 30, 1, 0, 16, 131072, 950) \
ROW(r7gd, 8xlarge, 8, 30, 1, 0, 32, 262144, 1900) \
ROW(r7gd, large, 3, 10, 1, 0, 2, 16384, 118) \
ROW(r7gd, medium, 2, 4, 1, 0, 1, 8192, 59) \
ROW(r7gd, metal, 15, 50, 1, 0, 64, 524288, 3800) \
ROW(r7gd, xlarge, 4, 15, 1, 0, 4, 32768, 237) \
ROW(r7i, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r7i, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r7i, 24xlarge, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r7i, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r7i, 48xlarge, 15, 50, 0, 0, 192, 1572864, 0) \
ROW(r7i, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r7i, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r7i, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r7i, metal_24xl, 15, 50, 0, 0, 96, 786432, 0) \
ROW(r7i, metal_48xl, 15, 50, 0, 0, 192, 1572864, 0) \
ROW(r7i, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r7iz, 12xlarge, 8, 30, 0, 0, 48, 393216, 0) \
ROW(r7iz, 16xlarge, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r7iz, 2xlarge, 4, 15, 0, 0, 8, 65536, 0) \
ROW(r7iz, 32xlarge, 15, 50, 0, 0, 128, 1048576, 0) \
ROW(r7iz, 4xlarge, 8, 30, 0, 0, 16, 131072, 0) \
ROW(r7iz, 8xlarge, 8, 30, 0, 0, 32, 262144, 0) \
ROW(r7iz, large, 3, 10, 0, 0, 2, 16384, 0) \
ROW(r7iz, metal_16xl, 15, 50, 0, 0, 64, 524288, 0) \
ROW(r7iz, metal_32xl, 15, 50, 0, 0, 128, 1048576, 0) \
ROW(r7iz, xlarge, 4, 15, 0, 0, 4, 32768, 0) \
ROW(r8a, 12xlarge, 12, 64, 0, 0, 48, 393216, 0) \
ROW(r8a, 16xlarge, 16, 64, 0, 0, 64, 524288, 0) \
ROW(r8a, 24xlarge, 16, 64, 0, 0, 96, 786432, 0) \
ROW(r8a, 2xlarge, 4, 40, 0, 0, 8, 65536, 0) \
ROW(r8a, 48xlarge, 24, 64, 0, 0, 192, 1572864, 0) \
ROW(r8a, 4xlarge, 8, 40, 0, 0, 16, 131072, 0) \
ROW(r8a, 8xlarge, 10, 40, 0, 0, 32, 262144, 0) \
ROW(r8a, large, 3, 20, 0, 0, 2, 16384, 0) \
ROW(r8a, medium, 2, 4, 0, 0, 1, 8192, 0) \
ROW(r8a, metal_24xl, 16, 64, 0, 0, 96, 786432, 0) \
ROW(r8a, metal_48xl, 24, 64, 0, 0, 192, 1572864, 0) \
ROW(r8a, xlarge, 4, 20, 0, 0, 4, 32768, 0) \
ROW(r8g, 12xlarge, 8, 30, 1, 0, 48, 393216, 0) \
ROW(r8g, 16xlarge, 15, 50, 1, 0, 64, 524288, 0) \
ROW(r8g, 24xlarge, 15, 50, 1, 0, 96, 786432, 0) \
ROW(r8g, 2xlarge, 4, 15, 1, 0, 8, 65536, 0) \
ROW(r8g, 48xlarge, 15, 50, 1, 0, 192, 1572864, 0) \
ROW(r8g, 4xlarge, 8, 30, 1, 0, 16, 131072, 0) \
ROW(r8g, 8xlarge, 8, 30, 1, 0, 32, 262144, 0) \
ROW(r8g, large, 3, 10, 1, 0, 2, 16384, 0) \
ROW(r8g, medium, 2, 4, 1, 0, 1, 8192, 0) \
ROW(r8g, metal_24xl, 15, 50, 1, 0, 96, 786432, 0) \
ROW(r8g, metal_48xl, 15, 50, 1, 0, 192, 1572864, 0) \
ROW(r8g, xlarge, 4, 15, 1, 0, 4, 32768, 0) \
ROW(r8gb, 12xlarge, 12, 30, 1, 0, 48, 393216, 0) \
ROW(r8gb, 16xlarge, 16, 50, 1, 0, 64, 524288, 0) \
ROW(r8gb, 24xlarge, 24, 50, 1, 0, 96, 786432, 0) \
ROW(r8gb, 2xlarge, 4, 15, 1, 0, 8, 65536, 0) \
ROW(r8gb, 48xlarge, 12, 50, 1, 0, 192, 1572864, 0) \
ROW(r8gb, 4xlarge, 8, 30, 1, 0, 16, 131072, 0) \
ROW(r8gb, 8xlarge, 10, 30, 1, 0, 32, 262144, 0) \
ROW(r8gb, large, 3, 10, 1, 0, 2, 16384, 0) \
ROW(r8gb, medium, 2, 4, 1, 0, 1, 8192, 0) \
ROW(r8gb, metal_24xl, 24, 50, 1, 0, 96, 786432, 0) \
ROW(r8gb, metal_48xl, 12, 50, 1, 0, 192, 1572864, 0) \
ROW(r8gb, xlarge, 4, 15, 1, 0, 4, 32768, 0) \
ROW(r8gd, 12xlarge, 8, 30, 1, 0, 48, 393216, 2850) \
ROW(r8gd, 16xlarge, 15, 50, 1, 0, 64, 524288, 3800) \
ROW(r8gd, 24xlarge, 15, 50, 1, 0, 96, 786432, 5700) \
ROW(r8gd, 2xlarge, 4, 15, 1, 0, 8, 65536, 474) \
ROW(r8gd, 48xlarge, 15, 50, 1, 0, 192, 1572864, 11400) \
ROW(r8gd, 4xlarge, 8, 30, 1, 0, 16, 131072, 950) \
ROW(r8gd, 8xlarge, 8, 30, 1, 0, 32, 262144, 1900) \
ROW(r8gd, large, 3, 10, 1, 0, 2, 16384, 118) \
ROW(r8gd, medium, 2, 4, 1, 0, 1, 8192, 59) \
ROW(r8gd, metal_24xl, 15, 50, 1, 0, 96, 786432, 5700) \
ROW(r8gd, metal_48xl, 15, 50, 1, 0, 192, 1572864, 11400) \
ROW(r8gd, xlarge, 4, 15, 1, 0, 4, 32768, 237) \
ROW(r8gn, 12xlarge, 12, 30, 1, 0, 48, 393216, 0) \
ROW(r8gn, 16xlarge, 16, 50, 1, 0, 64, 524288, 0) \
ROW(r8gn, 24xlarge, 24, 50, 1, 0, 96, 786432, 0) \
ROW(r8gn, 2xlarge, 4, 15, 1, 0, 8, 65536, 0) \
ROW(r8gn, 48xlarge, 12, 50, 1, 0, 192, 1572864, 0) \
ROW(r8gn, 4xlarge, 8, 30, 1, 0, 16, 131072, 0) \
ROW(r8gn, 8xlarge, 10, 30, 1, 0, 32, 262144, 0) \
ROW(r8gn, large, 3, 10, 1, 0, 2, 16384, 0) \
ROW(r8gn, medium, 2, 4, 1, 0, 1, 8192, 0) \
ROW(r8gn, metal_24xl, 24, 50, 1, 0, 96, 786432, 0) \
ROW(r8gn, metal_48xl, 12, 50, 1, 0, 192, 1572864, 0) \
ROW(r8gn, xlarge, 4, 15, 1, 0, 4, 32768, 0) \
ROW(r8i_flex, 12xlarge, 12, 50, 0, 0, 48, 393216, 0) \
ROW(r8i_flex, 16xlarge, 16, 64, 0, 0, 64, 524288, 0) \
ROW(r8i_flex, 2xlarge, 4, 30, 0, 0, 8, 65536, 0) \
ROW(r8i_flex, 4xlarge, 8, 50, 0, 0, 16, 131072, 0) \
ROW(r8i_flex, 8xlarge, 10, 50, 0, 0, 32, 262144, 0) \
ROW(r8i_flex, large, 3, 20, 0, 0, 2, 16384, 0) \
ROW(r8i_flex, xlarge, 4, 30, 0, 0, 4, 32768, 0) \
ROW(r8i, 12xlarge, 12, 50, 0, 0, 48, 393216, 0) \
ROW(r8i, 16xlarge, 16, 64, 0, 0, 64, 524288, 0) \
ROW(r8i, 24xlarge, 16, 64, 0, 0, 96, 786432, 0) \
ROW(r8i, 2xlarge, 4, 30, 0, 0, 8, 65536, 0) \
ROW(r8i, 32xlarge, 24, 64, 0, 0, 128, 1048576, 0) \
ROW(r8i, 48xlarge, 24, 64, 0, 0, 192, 1572864, 0) \
ROW(r8i, 4xlarge, 8, 50, 0, 0, 16, 131072, 0) \
ROW(r8i, 8xlarge, 10, 50, 0, 0, 32, 262144, 0) \
ROW(r8i, 96xlarge, 24, 64, 0, 0, 384, 3145728, 0) \
ROW(r8i, large, 3, 20, 0, 0, 2, 16384, 0) \
ROW(r8i, metal_48xl, 24, 64, 0, 0, 192, 1572864, 0) \
ROW(r8i, metal_96xl, 24, 64, 0, 0, 384, 3145728, 0) \
ROW(r8i, xlarge, 4, 30, 0, 0, 4, 32768, 0) \
ROW(r8ib, 12xlarge, 12, 50, 0, 0, 48, 393216, 0) \
ROW(r8ib, 16xlarge, 16, 64, 0, 0, 64, 524288, 0) \
ROW(r8ib, 24xlarge, 16, 64, 0, 0, 96, 786432, 0) \
ROW(r8ib, 2xlarge, 4, 30, 0, 0, 8, 65536, 0) \
ROW(r8ib, 32xlarge, 16, 64, 0, 0, 128, 1048576, 0) \
ROW(r8ib, 48xlarge, 24, 64, 0, 0, 192, 1572864, 0) \
ROW(r8ib, 4xlarge, 8, 50, 0, 0, 16, 131072, 0) \
ROW(r8ib, 8xlarge, 8, 50, 0, 0, 32, 262144, 0) \
ROW(r8ib, 96xlarge, 12, 64, 0, 0, 384, 3145728, 0) \
ROW(r8ib, large, 4, 20, 0, 0, 2, 16384, 0) \
ROW(r8ib, metal_48xl, 24, 64, 0, 0, 192, 1572864, 0) \
ROW(r8ib, metal_96xl, 12, 64, 0, 0, 384, 3145728, 0) \
ROW(r8ib, xlarge, 4, 30, 0, 0, 4, 32768, 0) \
ROW(r8id, 12xlarge, 12, 50, 0, 0, 48, 393216, 2850) \
ROW(r8id, 16xlarge, 16, 64, 0, 0, 64, 524288, 3800) \
ROW(r8id, 24xlarge, 16, 64, 0, 0, 96, 786432, 5700) \
ROW(r8id, 2xlarge, 4, 30, 0, 0, 8, 65536, 474) \
ROW(r8id, 32xlarge, 24, 64, 0, 0, 128, 1048576, 7600) \
ROW(r8id, 48xlarge, 24, 64, 0, 0, 192, 1572864, 11400) \
ROW(r8id, 4xlarge, 8, 50, 0, 0, 16, 131072, 950) \
ROW(r8id, 8xlarge, 10, 50, 0, 0, 32, 262144, 1900) \
ROW(r8id, 96xlarge, 24, 64, 0, 0, 384, 3145728, 22800) \
ROW(r8id, large, 3, 20, 0, 0, 2, 16384, 118) \
ROW(r8id, metal_48xl, 24, 64, 0, 0, 192, 1572864, 11400) \
ROW(r8id, metal_96xl, 24, 64, 0, 0, 384, 3145728, 22800) \
ROW(r8id, xlarge, 4, 30, 0, 0, 4, 32768, 237) \
ROW(r8idb, 12xlarge, 12, 50, 0, 0, 48, 393216, 2850) \
ROW(r8idb, 16xlarge, 16, 64, 0, 0, 64, 524288, 3800) \
ROW(r8idb, 24xlarge, 16, 64, 0, 0, 96, 786432, 5700) \
ROW(r8idb, 2xlarge, 4, 30, 0, 0, 8, 65536, 474) \
ROW(r8idb, 32xlarge, 16, 64, 0, 0, 128, 1048576, 7600) \
ROW(r8idb, 48xlarge, 24, 64, 0, 0, 192, 1572864, 11400) \
ROW(r8idb, 4xlarge, 8, 50, 0, 0, 16, 131072, 950) \
ROW(r8idb, 8xlarge, 8, 50, 0, 0, 32, 262144, 1900) \
ROW(r8idb, 96xlarge, 12, 64, 0, 0, 384, 3145728, 22800) \
ROW(r8idb, large, 4, 20, 0, 0, 2, 16384, 118) \
ROW(r8idb, metal_48xl, 24, 64, 0, 0, 192, 1572864, 11400) \
ROW(r8idb, metal_96xl, 12, 64, 0, 0, 384, 3145728, 22800) \
ROW(r8idb, xlarge, 4, 30, 0, 0, 4, 32768, 237) \
ROW(r8idn, 12xlarge, 12, 50, 0, 0, 48, 393216, 2850) \
ROW(r8idn, 16xlarge, 16, 64, 0, 0, 64, 524288, 3800) \
ROW(r8idn, 24xlarge, 16, 64, 0, 0, 96, 786432, 5700) \
ROW(r8idn, 2xlarge, 4, 30, 0, 0, 8, 65536, 474) \
ROW(r8idn, 32xlarge, 16, 64, 0, 0, 128, 1048576, 7600) \
ROW(r8idn, 48xlarge, 24, 64, 0, 0, 192, 1572864, 11400) \
ROW(r8idn, 4xlarge, 8, 50, 0, 0, 16, 131072, 950) \
ROW(r8idn, 8xlarge, 8, 50, 0, 0, 32, 262144, 1900) \
ROW(r8idn, 96xlarge, 12, 64, 0, 0, 384, 3145728, 22800) \
ROW(r8idn, large, 4, 20, 0, 0, 2, 16384, 118) \
ROW(r8idn, metal_48xl, 24, 64, 0, 0, 192, 1572864, 11400) \
ROW(r8idn, metal_96xl, 12, 64, 0, 0, 384, 3145728, 22800) \
ROW(r8idn, xlarge, 4, 30, 0, 0, 4, 32768, 237) \
ROW(r8in, 12xlarge, 12, 50, 0, 0, 48, 393216, 0) \
ROW(r8in, 16xlarge, 16, 64, 0, 0, 64, 524288, 0) \
ROW(r8in, 24xlarge, 16, 64, 0, 0, 96, 786432, 0) \
ROW(r8in, 2xlarge, 4, 30, 0, 0, 8, 65536, 0) \
ROW(r8in, 32xlarge, 16, 64, 0, 0, 128, 1048576, 0) \
ROW(r8in, 48xlarge, 24, 64, 0, 0, 192, 1572864, 0) \
ROW(r8in, 4xlarge, 8, 50, 0, 0, 16, 131072, 0) \
ROW(r8in, 8xlarge, 8, 50, 0, 0, 32, 262144, 0) \
ROW(r8in, 96xlarge, 12, 64, 0, 0, 384, 3145728, 0) \
ROW(r8in, large, 4, 20, 0, 0, 2, 16384, 0) \
ROW(r8in, metal_48xl, 24, 64, 0, 0, 192, 1572864, 0) \
ROW(r8in, metal_96xl, 12, 64, 0, 0, 384, 3145728, 0) \
ROW(r8in, xlarge, 4, 30, 0, 0, 4, 32768, 0) \
ROW(t1, micro, 2, 2, 0, 0, 1, 627, 0) \
ROW(t2, 2xlarge, 3, 15, 0, 0, 8, 32768, 0) \
ROW(t2, large, 3, 12, 0, 0, 2, 8192, 0) \
ROW(t2, medium, 3, 6, 0, 0, 2, 4096, 0) \
ROW(t2, micro, 2, 2, 0, 0, 1, 1024, 0) \
ROW(t2, nano, 2, 2, 0, 0, 1, 512, 0) \
ROW(t2, small, 3, 4, 0, 0, 1, 2048, 0) \
ROW(t2, xlarge, 3, 15, 0, 0, 4, 16384, 0) \
ROW(t3, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(t3, large, 3, 12, 0, 0, 2, 8192, 0) \
ROW(t3, medium, 3, 6, 0, 0, 2, 4096, 0) \
ROW(t3, micro, 2, 2, 0, 0, 2, 1024, 0) \
ROW(t3, nano, 2, 2, 0, 0, 2, 512, 0) \
ROW(t3, small, 3, 4, 0, 0, 2, 2048, 0) \
ROW(t3, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(t3a, 2xlarge, 4, 15, 0, 0, 8, 32768, 0) \
ROW(t3a, large, 3, 12, 0, 0, 2, 8192, 0) \
ROW(t3a, medium, 3, 6, 0, 0, 2, 4096, 0) \
ROW(t3a, micro, 2, 2, 0, 0, 2, 1024, 0) \
ROW(t3a, nano, 2, 2, 0, 0, 2, 512, 0) \
ROW(t3a, small, 2, 4, 0, 0, 2, 2048, 0) \
ROW(t3a, xlarge, 4, 15, 0, 0, 4, 16384, 0) \
ROW(t4g, 2xlarge, 4, 15, 1, 0, 8, 32768, 0) \
ROW(t4g, large, 3, 12, 1, 0, 2, 8192, 0) \
ROW(t4g, medium, 3, 6, 1, 0, 2, 4096, 0) \
ROW(t4g, micro, 2, 2, 1, 0, 2, 1024, 0) \
ROW(t4g, nano, 2, 2, 1, 0, 2, 512, 0) \
ROW(t4g, small, 3, 4, 1, 0, 2, 2048, 0) \
ROW(t4g, xlarge, 4, 15, 1, 0, 4, 16384, 0) \
ROW(trn1, 2xlarge, 4, 15, 0, 0, 8, 32768, 474) \
ROW(trn1, 32xlarge, 5, 50, 0, 0, 128, 524288, 7600) \
ROW(trn1n, 32xlarge, 5, 50, 0, 0, 128, 524288, 7600) \
ROW(trn2, 3xlarge, 2, 15, 0, 0, 0, 0, 0) \
ROW(trn2, 48xlarge, 2, 50, 0, 0, 192, 2097152, 7600) \
ROW(u_12tb1, metal, 5, 30, 0, 0, 0, 0, 0) \
ROW(u_18tb1, metal, 15, 50, 0, 0, 0, 0, 0) \
ROW(u_24tb1, metal, 15, 50, 0, 0, 0, 0, 0) \
ROW(u_3tb1, 56xlarge, 8, 30, 0, 0, 224, 3145728, 0) \
ROW(u_6tb1, 112xlarge, 15, 50, 0, 0, 448, 6291456, 0) \
ROW(u_6tb1, 56xlarge, 15, 50, 0, 0, 224, 6291456, 0) \
ROW(u_6tb1, metal, 5, 30, 0, 0, 0, 0, 0) \
ROW(u_9tb1, metal, 5, 30, 0, 0, 0, 0, 0) \
ROW(u7i_12tb, 224xlarge, 15, 50, 0, 0, 896, 12582912, 0) \
ROW(u7i_6tb, 112xlarge, 15, 50, 0, 0, 448, 6291456, 0) \
ROW(u7i_8tb, 112xlarge, 15, 50, 0, 0, 448, 8388608, 0) \
ROW(u7in_16tb, 224xlarge, 8, 50, 0, 0, 896, 16777216, 0) \
ROW(u7in_24tb, 224xlarge, 8, 50, 0, 0, 896, 25165824, 0) \
ROW(u7in_32tb, 224xlarge, 8, 50, 0, 0, 896, 33554432, 0) \
ROW(vt1, 24xlarge, 15, 50, 0, 0, 96, 196608, 0) \
ROW(vt1, 3xlarge, 4, 15, 0, 0, 12, 24576, 0) \
ROW(vt1, 6xlarge, 8, 30, 0, 0, 24, 49152, 0) \
ROW(x1, 16xlarge, 8, 30, 0, 0, 64, 999424, 0) \
ROW(x1, 32xlarge, 8, 30, 0, 0, 128, 1998848, 0) \
ROW(x1e, 16xlarge, 8, 30, 0, 0, 64, 1998848, 0) \
ROW(x1e, 2xlarge, 4, 15, 0, 0, 8, 249856, 0) \
ROW(x1e, 32xlarge, 8, 30, 0, 0, 128, 3997696, 0) \
ROW(x1e, 4xlarge, 4, 15, 0, 0, 16, 499712, 0) \
ROW(x1e, 8xlarge, 4, 15, 0, 0, 32, 999424, 0) \
ROW(x1e, xlarge, 3, 10, 0, 0, 4, 124928, 0) \
ROW(x2gd, 12xlarge, 8, 30, 1, 0, 48, 786432, 2850) \
ROW(x2gd, 16xlarge, 15, 50, 1, 0, 64, 1048576, 3800) \
ROW(x2gd, 2xlarge, 4, 15, 1, 0, 8, 131072, 475) \
ROW(x2gd, 4xlarge, 8, 30, 1, 0, 16, 262144, 950) \
ROW(x2gd, 8xlarge, 8, 30, 1, 0, 32, 524288, 1900) \
ROW(x2gd, large, 3, 10, 1, 0, 2, 32768, 118) \
ROW(x2gd, medium, 2, 4, 1, 0, 1, 16384, 59) \
ROW(x2gd, metal, 15, 50, 1, 0, 64, 1048576, 3800) \
ROW(x2gd, xlarge, 4, 15, 1, 0, 4, 65536, 237) \
ROW(x2idn, 16xlarge, 15, 50, 0, 0, 64, 1048576, 1900) \
ROW(x2idn, 24xlarge, 15, 50, 0, 0, 96, 1572864, 2850) \
ROW(x2idn, 32xlarge, 15, 50, 0, 0, 128, 2097152, 3800) \
ROW(x2idn, metal, 15, 50, 0, 0, 128, 2097152, 3800) \
ROW(x2iedn, 16xlarge, 15, 50, 0, 0, 64, 2097152, 1900) \
ROW(x2iedn, 24xlarge, 15, 50, 0, 0, 96, 3145728, 2850) \
ROW(x2iedn, 2xlarge, 4, 15, 0, 0, 8, 262144, 237) \
ROW(x2iedn, 32xlarge, 15, 50, 0, 0, 128, 4194304, 3800) \
ROW(x2iedn, 4xlarge, 8, 30, 0, 0, 16, 524288, 475) \
ROW(x2iedn, 8xlarge, 8, 30, 0, 0, 32, 1048576, 950) \
ROW(x2iedn, metal, 15, 50, 0, 0, 128, 4194304, 3800) \
ROW(x2iedn, xlarge, 4, 15, 0, 0, 4, 131072, 118) \
ROW(x2iezn, 12xlarge, 15, 50, 0, 0, 48, 1572864, 0) \
ROW(x2iezn, 2xlarge, 4, 15, 0, 0, 8, 262144, 0) \
ROW(x2iezn, 4xlarge, 8, 30, 0, 0, 16, 524288, 0) \
ROW(x2iezn, 6xlarge, 8, 30, 0, 0, 24, 786432, 0) \
ROW(x2iezn, 8xlarge, 8, 30, 0, 0, 32, 1048576, 0) \
ROW(x2iezn, metal, 15, 50, 0, 0, 48, 1572864, 0) \
ROW(x8aedz, 12xlarge, 16, 64, 0, 0, 48, 1572864, 3800) \
ROW(x8aedz, 24xlarge, 16, 64, 0, 0, 96, 3145728, 7600) \
ROW(x8aedz, 3xlarge, 8, 40, 0, 0, 12, 393216, 950) \
ROW(x8aedz, 6xlarge, 8, 40, 0, 0, 24, 786432, 1900) \
ROW(x8aedz, large, 4, 20, 0, 0, 2, 65536, 158) \
ROW(x8aedz, metal_12xl, 16, 64, 0, 0, 48, 1572864, 3800) \
ROW(x8aedz, metal_24xl, 16, 64, 0, 0, 96, 3145728, 7600) \
ROW(x8aedz, xlarge, 4, 20, 0, 0, 4, 131072, 316) \
ROW(x8g, 12xlarge, 8, 30, 1, 0, 48, 786432, 0) \
ROW(x8g, 16xlarge, 15, 50, 1, 0, 64, 1048576, 0) \
ROW(x8g, 24xlarge, 15, 50, 1, 0, 96, 1572864, 0) \
ROW(x8g, 2xlarge, 4, 15, 1, 0, 8, 131072, 0) \
ROW(x8g, 48xlarge, 15, 50, 1, 0, 192, 3145728, 0) \
ROW(x8g, 4xlarge, 8, 30, 1, 0, 16, 262144, 0) \
ROW(x8g, 8xlarge, 8, 30, 1, 0, 32, 524288, 0) \
ROW(x8g, large, 3, 10, 1, 0, 2, 32768, 0) \
ROW(x8g, medium, 2, 4, 1, 0, 1, 16384, 0) \
ROW(x8g, metal_24xl, 15, 50, 1, 0, 96, 1572864, 0) \
ROW(x8g, metal_48xl, 15, 50, 1, 0, 192, 3145728, 0) \
ROW(x8g, xlarge, 4, 15, 1, 0, 4, 65536, 0) \
ROW(x8i, 12xlarge, 12, 50, 0, 0, 48, 786432, 0) \
ROW(x8i, 16xlarge, 16, 64, 0, 0, 64, 1048576, 0) \
ROW(x8i, 24xlarge, 16, 64, 0, 0, 96, 1572864, 0) \
ROW(x8i, 2xlarge, 4, 30, 0, 0, 8, 131072, 0) \
ROW(x8i, 32xlarge, 24, 64, 0, 0, 128, 2097152, 0) \
ROW(x8i, 48xlarge, 24, 64, 0, 0, 192, 3145728, 0) \
ROW(x8i, 4xlarge, 8, 50, 0, 0, 16, 262144, 0) \
ROW(x8i, 64xlarge, 24, 64, 0, 0, 256, 4194304, 0) \
ROW(x8i, 8xlarge, 10, 50, 0, 0, 32, 524288, 0) \
ROW(x8i, 96xlarge, 24, 64, 0, 0, 384, 6291456, 0) \
ROW(x8i, large, 3, 20, 0, 0, 2, 32768, 0) \
ROW(x8i, metal_48xl, 24, 64, 0, 0, 192, 3145728, 0) \
ROW(x8i, metal_96xl, 24, 64, 0, 0, 384, 6291456, 0) \
ROW(x8i, xlarge, 4, 30, 0, 0, 4, 65536, 0) \
ROW(z1d, 12xlarge, 15, 50, 0, 0, 48, 393216, 1800) \
ROW(z1d, 2xlarge, 4, 15, 0, 0, 8, 65536, 300) \
ROW(z1d, 3xlarge, 8, 30, 0, 0, 12, 98304, 450) \
ROW(z1d, 6xlarge, 8, 30, 0, 0, 24, 196608, 900) \
ROW(z1d, large, 3, 10, 0, 0, 2, 16384, 75) \
ROW(z1d, metal, 15, 50, 0, 0, 48, 393216, 1800) \
ROW(z1d, xlarge, 4, 15, 0, 0, 4, 32768, 150)
