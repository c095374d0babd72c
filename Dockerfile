FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir /source && useradd --create-home captions
USER captions
# The model is fetched and converted now, so that a container starts without the network.
RUN python -c "import disfl_stream; disfl_stream.Captioner()"

EXPOSE 8765
HEALTHCHECK CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8765/healthz')"]
ENTRYPOINT ["disfl-stream"]
CMD ["--serve", "--host", "0.0.0.0"]
