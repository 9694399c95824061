import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Piper imports ONNX Runtime before sayagain can say so
