# numba reads no cache that it cannot also write, so the image's compiled kernels are copied out.
if ! cp -R "$(dirname "$0")/kernels/." "$NUMBA_CACHE_DIR"; then
  echo "sokuri: cannot write to $NUMBA_CACHE_DIR. With a read-only root, add --tmpfs /tmp" >&2
  exit 1
fi
exec sokuri "$@"
