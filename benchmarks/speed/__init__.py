"""Speed and memory, each as a ratio within one run. A module here has one `measure`."""
