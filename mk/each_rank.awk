# Repeats the lines between "!each kind and rank from N" and "!end each", for the Fortran module.

function repeat(kind, rank,    shape, dim, text) {
  for (dim = 1; dim <= rank; dim++)
    shape = shape (dim == 1 ? "(:" : ", :") (dim == rank ? ")" : "")
  text = lines
  gsub(/@KIND@/, kind, text)
  gsub(/@RANK@/, rank, text)
  gsub(/@SHAPE@/, shape, text)
  printf "%s", text
}

$1 == "!each" { least = $NF; lines = ""; is_inside = 1; next }
$1 == "!end" {
  for (rank = least; rank <= 15; rank++) {
    repeat("real32", rank)
    repeat("real64", rank)
  }
  is_inside = 0
  next
}
is_inside { lines = lines $0 "\n"; next }
{ print }
