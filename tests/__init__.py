import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Piper imports ONNX Runtime before sayagain can say so
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # each core has a worker
