# The exact statistics, dot product and axis sums, beside the read limit and the BLAS dot product.
label_of(operation, length) = operation eq "rows" ? "rows_of_".size_name(length) : \
    operation eq "columns" ? size_name(length)."_columns" : with("", operation)
set table $rows
plot "operations.csv" skip 1 using (panel_of(strcol(1), strcol(8), "batch")):(strcol(2)):(label_of(strcol(5), $7)):(0):(strcol(11)) \
    with table if (in_series(0) && note_size(6))
unset table
if (most == 0) { exit }

ROW_LENGTH = 3; TITLE = "Other reductions, ".size_name(most)." ".SERIES." values"
load "page.gp"
set xlabel "Throughput (GB/s of input)"
set offsets 0, 0, 0.6, 0.6
set ytics font ",11" scale 0
set grid noytics
set style fill solid noborder
spaced(s) = strstrt(s, "_") ? s[:strstrt(s, "_") - 1]." ".spaced(s[strstrt(s, "_") + 1:]) : s
do for [panel=1:words(PANELS)] {
    set title panel_name(word(PANELS, panel))
    set autoscale xy
    stats rows_of(panel) using 5 nooutput
    set xtics 10.**floor(log10(STATS_max / 1.5)) * (STATS_max / 10.**floor(log10(STATS_max / 1.5)) > 6 ? 2 : 1)
    set xrange [0:*]
    set yrange [*:*] reverse noextend
    plot rows_of(panel) using ($5 / 2):0:($5 / 2):(0.38):(colour_of(strcol(2))):\
             ytic(strcol(2) eq "exact" ? spaced(strcol(3)) : with("", strcol(2))) with boxxyerror lc rgb variable, \
         for [m in METHODS] keyentry with boxes ls style(m) title (panel == 1 ? m : "") noenhanced
}
unset multiplot
