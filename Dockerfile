# The bundles hold no native code, so one build serves every platform.
FROM --platform=$BUILDPLATFORM node:22-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node esbuild.mjs && rm dist/extension.*

FROM node:22-slim
COPY --from=build /build/dist /opt/tracepane
COPY LICENSE /opt/tracepane/
RUN ln -s /opt/tracepane/cli.js /usr/local/bin/tracepane \
  && mkdir -m 700 /data \
  && chown 1000:1000 /data
USER 1000:1000
ENV TRACEPANE_DATA_DIR=/data TRACEPANE_HOST=0.0.0.0 TRACEPANE_PORT=7411
VOLUME /data
EXPOSE 7411
HEALTHCHECK --start-period=10s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.TRACEPANE_PORT}/health`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["tracepane"]
CMD ["start"]
