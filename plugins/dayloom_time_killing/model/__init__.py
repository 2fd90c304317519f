"""What scores a moment: the networks, the groups of people, and the detector that joins them."""
