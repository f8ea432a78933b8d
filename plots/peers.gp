# The peers' errors against size, beside exact's.
is_shown(data, method) = position("uniform normal constant file", data) && (is_peer(method) || position("exact mine", method))
has_peers = 0
set table $rows
plot MEDIANS using (strcol(1)):(strcol(2)):(strcol(3)):(strcol(4)):(0) \
    with table if (is_shown(strcol(1), strcol(2)) && (has_peers = has_peers || is_peer(strcol(2)), note_size(3)))
unset table
if (!has_peers) { exit }

TITLE = "The peers' error against size, ".SERIES." (median over seeds; some peers have fewer seeds, and so can dip under exact)"
load "sizes.gp"
