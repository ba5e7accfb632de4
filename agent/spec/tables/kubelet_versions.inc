/* Written by tools/kubelet_tables.py: the oldest and newest minor version. */
29, 34
