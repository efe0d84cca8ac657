#!/usr/bin/env bash
# other_protobuf.sh PROTOBUF ONNX PROGRAM... runs a program beside the worst other version of those two libraries: one that
# comes first, has every symbol of theirs, and crashes if any is used.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
{
  echo .data
  nm -Dj --defined-only "$1" "$2" | grep -E '^\w*(google|onnx)\w*$' | sort -u | sed 's/.*/.globl &\n&:/'
  echo '.fill 4096, 1, 0xff'
} >"$work/other.s"
cc -shared -Wa,--noexecstack "$work/other.s" -o "$work/libother.so"
LD_PRELOAD=$work/libother.so "${@:3}"
