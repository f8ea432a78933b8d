// Tells what kind of file some bytes are.
#pragma once

#include "files/source.h"
#include "ulpsum.h"

typedef enum { TEXT_FILE, NPY_FILE, RAW_FILE, NPZ_FILE, SAFETENSORS_FILE, GZIP_FILE } file_kind;

// By its ending. Any unknown one is text.
file_kind kind_by_name(const char *path);

// By its first bytes, and where they leave it open by its name, from which a ".gz" is dropped. Gives up on
// a format that cannot be read.
file_kind kind_of(const source *in, const char *path);

// The type that an ending such as .f32 or .f32.gz names, or 0.
ulpsum_type named_type(const char *path);

// That type, or else `given`, which may be 0. Gives up if they disagree.
ulpsum_type type_by_name(const char *path, ulpsum_type given);
