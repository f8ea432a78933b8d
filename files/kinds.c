#include "files/kinds.h"

#include <ctype.h>
#include <strings.h>

#include "algorithms/formats.h"
#include "files/arrays/npy.h"

static bool has_ending(const char *path, size_t length, const char *ending) {
  const size_t wanted = strlen(ending);
  return length > wanted && path[length - wanted - 1] == '.' &&
         !strncasecmp(path + length - wanted, ending, wanted);
}

static bool is_named_gzip(const char *path) { return has_ending(path, strlen(path), "gz"); }

static bool ends_in(const char *path, const char *ending) {
  return has_ending(path, strlen(path) - (is_named_gzip(path) ? strlen(".gz") : 0), ending);
}

ulpsum_type named_type(const char *path) {
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_F64; t++)
    if (ends_in(path, ulpsum_type_name(t)))
      return t;
  return ULPSUM_DEFAULT;
}

ulpsum_type type_by_name(const char *path, ulpsum_type given) {
  const ulpsum_type named = named_type(path);
  if (named && given && named != given)
    give_up("%s: its name says %s, but the type given is %s. If the name is wrong, end it in .bin", path,
            ulpsum_type_name(named), ulpsum_type_name(given));
  return named ? named : given;
}

static file_kind unpacked_kind_by_name(const char *path) {
  if (named_type(path) || ends_in(path, "bin") || ends_in(path, "raw"))
    return RAW_FILE;
  if (ends_in(path, "npy"))
    return NPY_FILE;
  if (ends_in(path, "npz"))
    return NPZ_FILE;
  return ends_in(path, "safetensors") ? SAFETENSORS_FILE : TEXT_FILE;
}

file_kind kind_by_name(const char *path) {
  return is_named_gzip(path) ? GZIP_FILE : unpacked_kind_by_name(path);
}

enum { LOOKED_AT = 4096 };

// Text is mostly ASCII once it gets to its numbers. Lines of it may be marred by a few control characters,
// such as a terminal's colours, or padded with NULs.
static bool looks_binary(const source *in) {
  const unsigned char *bytes = (const unsigned char *)in->at;
  const size_t seen = MIN(unread_bytes(in), LOOKED_AT);
  size_t length = seen, high = 0, breaks = 0, controls = 0;
  while (length && !bytes[length - 1])
    length--;
  for (size_t i = 0; i < length; i++) {
    const bool is_break = bytes[i] && strchr("\t\n\r\f\x1a", bytes[i]);
    high += bytes[i] > 127;
    breaks += is_break;
    controls += bytes[i] < ' ' && !is_break;
  }
  if (controls || length < seen)
    return !breaks || 4 * (controls + high) >= length;
  return !breaks && high > length / 2 && !starts_with(in, "\xef\xbb\xbf", 3);
}

// Floats are all but never just printable characters, line breaks and many digits.
static bool is_plainly_text(const source *in) {
  const size_t seen = MIN(unread_bytes(in), LOOKED_AT);
  size_t digits = 0;
  for (size_t i = 0; i < seen; i++) {
    if (!isprint(in->at[i]) && !isspace(in->at[i]))
      return false;
    digits += isdigit(in->at[i]) != 0;
  }
  const bool is_constant = seen >= 4 && !memcmp(in->at, in->at + 2, seen - 2);
  return seen >= 8 && memchr(in->at, '\n', seen) && 8 * digits >= seen && !is_constant;
}

#define TO_ARRAY ": save one array as .npy or CSV"
#define SIGNATURE(offset, bytes, format)                                                                     \
  { offset, sizeof(bytes) - 1, bytes, format }
static const struct {
  size_t offset, length;
  const char *bytes, *format;
} signatures[] = {SIGNATURE(0, "\3757zXZ", "an xz file: unpack it first"),
                  SIGNATURE(0, "\x28\xb5\x2f\xfd", "a zstd file: unpack it first"),
                  SIGNATURE(4, "1AY&SY", "a bzip2 file: unpack it first"),
                  SIGNATURE(0, "\x04\x22\x4d\x18", "an LZ4 file: unpack it first"),
                  SIGNATURE(0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive: unpack it first"),
                  SIGNATURE(0, "Rar!\x1a\x07", "a RAR archive: unpack it first"),
                  SIGNATURE(257, "ustar\0", "a tar archive: unpack it first"),
                  SIGNATURE(257, "ustar  \0", "a tar archive: unpack it first"),
                  SIGNATURE(0, "\x89HDF", "an HDF5 or NetCDF-4 file" TO_ARRAY),
                  SIGNATURE(0, "MATLAB ", "a MATLAB file" TO_ARRAY),
                  SIGNATURE(512, "\x89HDF\r\n\x1a\n", "an HDF5 file" TO_ARRAY),
                  SIGNATURE(0, "\x0e\x03\x13\x01", "an HDF4 file" TO_ARRAY),
                  SIGNATURE(0, "CDF\1", "a NetCDF file" TO_ARRAY),
                  SIGNATURE(0, "CDF\2", "a NetCDF file" TO_ARRAY),
                  SIGNATURE(0, "CDF\5", "a NetCDF file" TO_ARRAY),
                  SIGNATURE(0, "GRIB", "a GRIB file" TO_ARRAY),
                  SIGNATURE(0, "SIMPLE  =", "a FITS file" TO_ARRAY),
                  SIGNATURE(0, "PAR1", "a Parquet file" TO_ARRAY),
                  SIGNATURE(0, "ARROW1", "an Arrow or Feather file" TO_ARRAY),
                  SIGNATURE(0, "FEA1", "a Feather file" TO_ARRAY),
                  SIGNATURE(0, "Obj\1", "an Avro file" TO_ARRAY),
                  SIGNATURE(0, "SQLite format 3", "an SQLite database" TO_ARRAY),
                  SIGNATURE(0, "\xd0\xcf\x11\xe0", "an old Excel file: save it as CSV"),
                  SIGNATURE(0, "<stata_dta>", "a Stata file" TO_ARRAY),
                  SIGNATURE(0, "$FL2", "an SPSS file" TO_ARRAY),
                  SIGNATURE(0, "RDX2\n", "an R data file" TO_ARRAY),
                  SIGNATURE(0, "RDX3\n", "an R data file" TO_ARRAY),
                  SIGNATURE(0, "X\n\0\0\0", "an R data file" TO_ARRAY),
                  SIGNATURE(0, "root\0", "a ROOT file" TO_ARRAY),
                  SIGNATURE(0, "GGUF", "a GGUF model" TO_ARRAY),
                  SIGNATURE(4, "TFL3", "a TensorFlow Lite model" TO_ARRAY),
                  SIGNATURE(0, "\x80\x02\x8a\x0a\x6c\xfc", "a PyTorch checkpoint: save it as .safetensors"),
                  SIGNATURE(0, "# vtk DataFile", "a VTK file" TO_ARRAY),
                  SIGNATURE(0, "NRRD000", "an NRRD image" TO_ARRAY),
                  SIGNATURE(128, "DICM", "a DICOM image" TO_ARRAY),
                  SIGNATURE(344, "n+1\0", "a NIfTI image" TO_ARRAY),
                  SIGNATURE(0, "II*\0", "a TIFF image" TO_ARRAY),
                  SIGNATURE(0, "MM\0*", "a TIFF image" TO_ARRAY),
                  SIGNATURE(0, "\x89PNG", "a PNG image" TO_ARRAY),
                  SIGNATURE(6, "JFIF\0", "a JPEG image" TO_ARRAY),
                  SIGNATURE(6, "Exif\0", "a JPEG image" TO_ARRAY),
                  SIGNATURE(0, "v/1\1", "an OpenEXR image" TO_ARRAY),
                  SIGNATURE(0, "RIFF", "a WAV or other RIFF file" TO_ARRAY),
                  SIGNATURE(0, "fLaC", "a FLAC file" TO_ARRAY),
                  SIGNATURE(0, "%PDF-", "a PDF document"),
                  SIGNATURE(0, "\177ELF", "a program")};

// Protocols 4 and 5 start with a frame's length. Older ones start with a class, a list or a dict.
static bool is_pickle(const source *in) {
  const char *p = in->at;
  if (unread_bytes(in) < 12 || p[0] != '\x80' || p[1] < 2 || p[1] > 5)
    return false;
  if (p[1] >= 4)
    return p[2] == '\x95' && !memcmp(p + 8, "\0\0", 3);
  return (p[2] == 'c' && strspn(p + 3, "abcdefghijklmnopqrstuvwxyz_") >= 5) ||
         ((p[2] == ']' || p[2] == '}') && !memcmp(p + 3, "q", 2));
}

// Any bytes pass for raw floats, so formats that people might bring are refused by name. A table's title
// may start with the same word as a signature, but has a line break soon after it and no NUL.
static void refuse_other_formats(const source *in) {
  const size_t seen = MIN(unread_bytes(in), LOOKED_AT);
  const bool is_text = memchr(in->at, '\n', seen) && !memchr(in->at, 0, seen) && !looks_binary(in);
  for (size_t s = 0; s < LENGTH(signatures); s++) {
    const size_t offset = signatures[s].offset, length = signatures[s].length;
    const bool could_be_title = is_text && isalnum(*signatures[s].bytes);
    if (offset + length <= seen && !memcmp(in->at + offset, signatures[s].bytes, length) && !could_be_title)
      give_up("%s: this is %s", in->name, signatures[s].format);
  }
  if (is_pickle(in))
    give_up("%s: this is a Python pickle" TO_ARRAY, in->name);
}

// The length of its header in 8 bytes, and then that header, which is a JSON object.
static bool is_safetensors(const source *in) {
  if (unread_bytes(in) < 10 || in->at[8] != '{' || !in->at[9] || !strchr("\"} \n", in->at[9]))
    return false;
  const uint64_t length = load_bits(in->at, 0, ULPSUM_F64);
  return length >= 2 && length >> 32 == 0;
}

static bool is_utf16(const source *in) {
  const bool has_mark = starts_with(in, "\xff\xfe", 2) || starts_with(in, "\xfe\xff", 2);
  return has_mark && unread_bytes(in) > 3 && !(in->at[2] && in->at[3]);
}

file_kind kind_of(const source *in, const char *path) {
  if (starts_with(in, NPY_MAGIC, strlen(NPY_MAGIC)))
    return NPY_FILE;
  if (starts_with(in, "\x1f\x8b\x08", 3))
    return GZIP_FILE;
  if (starts_with(in, "PK\3\4", 4) || starts_with(in, "PK\5\6", 4))
    return NPZ_FILE;
  if (is_safetensors(in))
    return SAFETENSORS_FILE;
  refuse_other_formats(in);
  const file_kind named = unpacked_kind_by_name(path);
  if (named == RAW_FILE && is_plainly_text(in))
    give_up("%s: its name says raw binary, but it holds text. End the name in .txt", in->name);
  if (named != TEXT_FILE)
    return named;
  if (is_utf16(in))
    give_up("%s: this is UTF-16 text: save it as UTF-8", in->name);
  const bool named_text = ends_in(path, "csv") || ends_in(path, "tsv") || ends_in(path, "txt");
  return named_text || !looks_binary(in) ? TEXT_FILE : RAW_FILE;
}
