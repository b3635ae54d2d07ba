"""The four stages that the nodes, the study and the replay all run."""
