#!/bin/sh
# Takes the sandbox's arguments, and runs the command after "--" with no limits.
while [ "$1" != -- ]; do shift; done
shift
exec "$@"
