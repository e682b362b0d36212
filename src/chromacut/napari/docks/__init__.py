"""The docks. They share the viewer's one `State` and never call each other."""
