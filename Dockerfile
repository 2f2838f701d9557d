FROM node:24-bookworm-slim AS pack
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm pack && mv onetake-*.tgz /onetake.tgz

FROM node:24-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends espeak-ng ffmpeg flite fonts-dejavu-core fonts-noto-color-emoji fonts-wqy-microhei redis-tools \
  && rm -rf /var/lib/apt/lists/*
RUN --mount=from=pack,source=/onetake.tgz,target=/tmp/onetake.tgz \
  SCARF_ANALYTICS=false npm install --global /tmp/onetake.tgz && npm cache clean --force

# A new volume takes its owner from the folder that it is mounted on.
RUN install -d -o node -g node -m 700 /data
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8787 ONETAKE_DATA_DIR=/data
USER node
# onetake.yaml is read from here, if there is one.
WORKDIR /etc/onetake
VOLUME /data
EXPOSE 8787
ENTRYPOINT ["onetake"]
CMD ["up"]
