FROM python:3.15-slim AS base
WORKDIR /app

# The dependencies come first, so a change to the code reuses their layer.
COPY requirements.txt ./
RUN python -m pip install --no-cache-dir --only-binary :all: -r requirements.txt

# The browsers' Python comes from npm and pip. Only the result goes into the image.
FROM base AS runtime
RUN apt-get update && apt-get install -y --no-install-recommends npm
COPY bayes_ui bayes_ui
RUN python -m bayes_ui.host.runtime

FROM base
RUN useradd --create-home --uid 1000 explorer
COPY --from=runtime /app/.runtime .runtime
COPY .streamlit/config.toml .streamlit/
COPY app.py LICENSE ./
COPY pages pages
COPY bayes_core bayes_core
COPY bayes_ui bayes_ui

# Without a browser address, Streamlit would ask a website for this machine's public one.
ENV BAYES_RUNTIME=/app/.runtime \
    STREAMLIT_SERVER_ADDRESS=0.0.0.0 \
    STREAMLIT_SERVER_PORT=8501 \
    STREAMLIT_SERVER_HEADLESS=true \
    STREAMLIT_BROWSER_SERVER_ADDRESS=localhost

USER 1000
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD python -c "import http.client as http, sys; \
server = http.HTTPConnection('127.0.0.1:$STREAMLIT_SERVER_PORT'); \
server.request('GET', '/$STREAMLIT_SERVER_BASE_URL_PATH/_stcore/health'.replace('//', '/')); \
sys.exit(server.getresponse().read() != b'ok')"
CMD ["python", "-m", "bayes_ui.launcher"]
