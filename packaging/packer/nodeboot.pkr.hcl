# EKS's own AL2023 image, with nodeboot in the place of nodeadm:
#   packer init . && packer build -var package=PATH/TO/nodeboot.rpm .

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
  description = "nodeboot's RPM, built on AL2023"
}

variable "kubernetes_version" {
  type    = string
  default = "1.34"
}

source "amazon-ebs" "node" {
  ami_name      = "nodeboot-${var.kubernetes_version}-${formatdate("YYYYMMDDhhmm", timestamp())}"
  instance_type = "m5.large"
  ssh_username  = "ec2-user"

  source_ami_filter {
    filters     = { name = "amazon-eks-node-al2023-x86_64-standard-${var.kubernetes_version}-*" }
    owners      = ["amazon"]
    most_recent = true
  }
}

build {
  sources = ["source.amazon-ebs.node"]

  provisioner "file" {
    source      = var.package
    destination = "/tmp/nodeboot.rpm"
  }

  provisioner "shell" {
    script          = "${path.root}/../provision.sh"
    execute_command = "sudo bash '{{ .Path }}' /tmp/nodeboot.rpm"
  }
}
