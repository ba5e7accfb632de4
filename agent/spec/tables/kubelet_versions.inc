/* Written by tools/kubelet_tables.py: the oldest, newest real and last minor version. */
29, 34, 37
