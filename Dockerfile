FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && rm dist/.tsbuildinfo && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json package.json
COPY --from=build /app/LICENSE LICENSE
COPY --from=build /app/dist dist
COPY --from=build /app/proto proto
COPY --from=build /app/crds crds
COPY --from=build /app/schema schema
USER 65532:65532
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
