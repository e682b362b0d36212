"""Apply a model to stacks, videos and slides: lazily, or as a job that writes files."""

from chromacut.measuring.table import checked_frames as frame_range
from chromacut.stacks.batch import Failure, segment_files
from chromacut.stacks.outputs import Outputs, export
from chromacut.stacks.predicting import predict_frames, segment_stack

__all__ = ["Failure", "Outputs", "export", "frame_range", "predict_frames", "segment_files", "segment_stack"]
