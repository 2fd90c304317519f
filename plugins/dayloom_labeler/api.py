"""What other plugins may use of the labeler. It imports no heavy library."""

from dayloom_labeler.client import LabelerClient, in_process_caller, label_all_by_rules
from dayloom_labeler.vocabulary import MAX_LABEL_LENGTH, Pattern

__all__ = [
    "MAX_LABEL_LENGTH",
    "LabelerClient",
    "Pattern",
    "in_process_caller",
    "label_all_by_rules",
]
