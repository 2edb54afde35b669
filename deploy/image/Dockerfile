# From the repository's root: docker build --file deploy/image/Dockerfile --tag tessera .
ARG RUST_IMAGE=rust:1.95-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

# The manifests, and an empty file for each target. An edit to the code leaves this the same.
FROM ${RUST_IMAGE} AS skeleton
WORKDIR /src
COPY . .
RUN mkdir /skeleton \
    && find . -name Cargo.toml -o -name Cargo.lock | xargs cp --parents --target-directory /skeleton \
    && find . -name lib.rs -o -name main.rs -o -name build.rs -o -regex '.*/\(benches\|examples\)/[^/]*\.rs' \
    | while read -r file; do echo 'fn main() {}' | install -D /dev/stdin "/skeleton/$file"; done

FROM ${RUST_IMAGE} AS build
WORKDIR /src
ENV CARGO_PROFILE_RELEASE_STRIP=debuginfo
COPY --from=skeleton /skeleton .
RUN cargo build --release --locked --package tessera && find . -name '*.rs' -not -path './target/*' -delete
COPY . .
# Cargo goes by times, and the real sources may be older than the build of the empty ones.
RUN find . -name '*.rs' -not -path './target/*' -exec touch {} + \
    && cargo build --release --locked --package tessera

FROM ${BASE_IMAGE}
# For Redis and PostgreSQL over TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin tessera \
    && install --directory --owner tessera --group tessera /var/lib/tessera
COPY deploy/image/entrypoint /usr/local/bin/
RUN chmod 755 /usr/local/bin/entrypoint
COPY --from=build /src/target/release/tessera /usr/local/bin/
ENV TESSERA_DATABASE__DATA=/var/lib/tessera \
    TESSERA_GATEWAY__BIND=0.0.0.0 \
    TESSERA_TELEMETRY__LISTEN=0.0.0.0:9100
# So that removing a container does not remove its world.
VOLUME /var/lib/tessera
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 7777 7778
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s CMD ["tessera", "health"]
ENTRYPOINT ["entrypoint"]
CMD ["serve"]
