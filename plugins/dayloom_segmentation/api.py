"""What other plugins may use of segmentation.

    segments = Segmenter(model.upstream["segmentation"]).segment(timeline)

A segmenter works in its own model's categories, so callers pass none.
"""

from dayloom_segmentation.segmenter import Segmenter, Segments

__all__ = ["Segmenter", "Segments"]
