# docker build -t sayagain .
# docker run -p 8000:8000 -e SAYAGAIN_TOKEN=... -v sayagain:/data -v "$PWD/grammars:/grammars" sayagain /grammars/cockpit.yaml
FROM python:3.13-slim
ENV SAYAGAIN_CACHE=/opt/sayagain/cache HF_HOME=/opt/sayagain/hub XDG_DATA_HOME=/data
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[server,homeassistant]" \
    && python -c "import sayagain; sayagain.load_network('tiny.en')" \
    && useradd --create-home sayagain && mkdir -p /data && chown -R sayagain /opt/sayagain /data
USER sayagain
VOLUME /data
EXPOSE 8000 10300 2700
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["sayagain", "serve", "--host", "0.0.0.0"]
