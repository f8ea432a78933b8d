# Error against size, one panel for each data set, with each method's bound.
set table $rows
plot "accuracy.csv" skip 1 using (strcol(5)):(strcol(2)):(strcol(6)):(strcol(9)):(strcol(11) eq "" ? "1e99" : strcol(11)) \
    with table if (in_series(0) && strcol(5)[1:4] ne "ill:" && note_size(6))
unset table
if (most == 0) { exit }

ROW_LENGTH = 3; TITLE = "Error against size, ".SERIES." (mean over seeds; dotted: the method's bound)"
load "page.gp"
array TOP[words(PANELS)]
do for [panel=1:words(PANELS)] {
    stats rows_of(panel) using (shown_ulps($4)) nooutput
    TOP[panel] = STATS_max < 1 ? 1 : STATS_max
}
eval SIZE_AXIS
set ylabel "Error (ulps)"
do for [panel=1:words(PANELS)] {
    set yrange [LEAST_ULPS / 2:TOP[panel] * 1000]
    set ytics 10.**(2 * ceil((log10(TOP[panel]) + 5) / 14))
    eval ULPS_AXIS
    set title word(PANELS, panel) noenhanced
    plot for [m in METHODS_OF[panel]] rows_of(panel) using 3:(only(m, $5 < 1e99 ? $5 : 1e99)) \
             smooth unique with lines ls style(m) dt 3 lw 1.2, \
         for [m in METHODS_OF[panel]] rows_of(panel) using 3:(only(m, shown_ulps($4))) \
             smooth unique with linespoints ls style(m), @LEGEND_ENTRIES
}
unset multiplot
