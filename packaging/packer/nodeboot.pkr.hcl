# EKS's own AL2023 image, with nodeboot in the place of nodeadm:
#   packer init . && packer build -var package=PATH/TO/nodeboot.rpm [-var architecture=arm64] .

packer {
  required_plugins {
    amazon = {
      source  = "github.com/hashicorp/amazon"
      version = ">= 1.2.0"
    }
  }
}

variable "package" {
  type        = string
  description = "nodeboot's RPM, built on AL2023 for the same architecture"
}

variable "architecture" {
  type    = string
  default = "x86_64"

  validation {
    condition     = contains(["x86_64", "arm64"], var.architecture)
    error_message = "The architecture must be x86_64 or arm64."
  }
}

variable "kubernetes_version" {
  type    = string
  default = "1.34"
}

locals {
  instance_types = { x86_64 = "m5.large", arm64 = "m6g.large" }
  time           = formatdate("YYYYMMDDhhmm", timestamp())
}

source "amazon-ebs" "node" {
  ami_name      = "nodeboot-${var.architecture}-${var.kubernetes_version}-${local.time}"
  instance_type = local.instance_types[var.architecture]
  ssh_username  = "ec2-user"

  source_ami_filter {
    filters     = { name = "amazon-eks-node-al2023-${var.architecture}-standard-${var.kubernetes_version}-*" }
    owners      = ["amazon"]
    most_recent = true
  }
}

build {
  sources = ["source.amazon-ebs.node"]

  # cloud-init would otherwise write its state again after the cleaning. 2 means warnings.
  provisioner "shell" {
    inline           = ["sudo cloud-init status --wait"]
    valid_exit_codes = [0, 2]
  }

  provisioner "file" {
    source      = var.package
    destination = "/tmp/nodeboot.rpm"
  }

  # This removes Packer's SSH key, so your own steps go before it.
  provisioner "shell" {
    script          = "${path.root}/../provision.sh"
    execute_command = "sudo bash '{{ .Path }}' /tmp/nodeboot.rpm --clean"
  }
}
