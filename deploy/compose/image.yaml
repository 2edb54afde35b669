# Where the image comes from. One that TESSERA_IMAGE names is never built here, since Compose would put the plain image
# under that name whenever it could not pull yours.
services:
  image:
    image: tessera
    build:
      context: ../..
      dockerfile: deploy/image/Dockerfile
      args: [RUST_IMAGE, BASE_IMAGE]

  image-given:
    image: ${TESSERA_IMAGE-}
