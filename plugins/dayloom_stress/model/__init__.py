"""Personal and shared models: how they learn, what they predict and how they are stored."""
