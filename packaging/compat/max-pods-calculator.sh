#!/bin/sh
# A compatibility wrapper for EKS's max-pods-calculator.sh.
exec nodeboot internal max-pods "$@"
