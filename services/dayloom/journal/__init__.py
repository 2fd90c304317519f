"""The optional database of people's events. Only `manifest` loads without the `journal` extra."""
