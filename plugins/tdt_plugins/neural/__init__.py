"""The `neural` extra: sentence embeddings on ONNX Runtime."""
