# Each method's error against size, on every data set.
set table $rows
plot MEDIANS using (strcol(1)):(strcol(2)):(strcol(3)):(strcol(4)):(0) with table if (!is_peer(strcol(2)) && note_size(3))
unset table
if (most == 0) { exit }

TITLE = "Error against size, ".SERIES." (median over seeds)"
load "sizes.gp"
