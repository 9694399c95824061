# The wheel is built from a clone: pip wheel --no-deps --wheel-dir addon .
FROM python:3.13-slim
ENV SAYAGAIN_CACHE=/data/cache HF_HOME=/data/hub XDG_DATA_HOME=/data
COPY sayagain-*.whl run.sh /addon/
RUN pip install --no-cache-dir "$(ls /addon/*.whl)[server,homeassistant]"
CMD ["sh", "/addon/run.sh"]
