"""Starting the nodes, from a launch file or from a command."""
