#!/bin/sh
# Stands in for EKS's max-pods-calculator.sh.
exec nodeboot internal max-pods "$@"
