# Error against throughput at the largest size: the best method is at the lower right.
set table $unused
plot "choice.csv" skip 1 using (0) with table if (in_series(0) && note_size(5))
set table $rows
plot "choice.csv" skip 1 using (strcol(1)):(strcol(2)):(0):(strcol(7)):(strcol(6)) \
    with table if (in_series(0) && $5 == most)
unset table
if (most == 0) { exit }

# The data sets behind the errors. `ill` counts only if it is alone.
SETS = ""
set table $unused
plot MEDIANS using (0) with table if ($3 == most && strcol(1) ne "ill" && (SETS = with(SETS, strcol(1)), 1))
unset table
WORST_OF = words(SETS) > 1 ? sprintf("%d data sets, not ill", words(SETS)) : words(SETS) ? word(SETS, 1) : "ill"

ROW_LENGTH = 2; TITLE = "Error against throughput, ".size_name(most)." ".SERIES." values: lower right is best"
load "page.gp"
stats $rows using (shown_ulps($5)) nooutput
top = STATS_max < 10 ? 10 : STATS_max
set ytics 10.**(2 * ceil((log10(top) + 3) / 16))
eval ULPS_AXIS
set yrange [LEAST_ULPS / 2:top * 5]
set ylabel "Worst error on ".WORST_OF." (ulps)" noenhanced
set xlabel "Throughput (GB/s)"
set xrange [0:*]
set xtics font ",10"
set offsets 0, graph 0.05, 0, 0
set arrow from graph 0, first 0.5 to graph 1, first 0.5 nohead lc rgb "#888888" dt 3
set label "half an ulp" at graph 0.02, first 0.5 offset 0, -0.7 textcolor rgb "#666666" font ",11"
do for [panel=1:words(PANELS)] {
    set title word(PANELS, panel) eq "cpu" ? "CPU, all threads" : "GPU"
    # The marks are hollow and differ in size, so that methods which tie still show.
    plot for [m in METHODS_OF[panel]] rows_of(panel) using 4:(only(m, shown_ulps($5))) \
             with points ls style(m) ps (m eq "exact" ? 1 : m eq "sum2" ? 2 : 1.5) lw 2, \
         rows_of(panel) using 4:(shown_ulps($5)):(strcol(2) eq "exact" ? "exact" : "") with labels offset 0, -1.3, \
         rows_of(panel) using 4:(shown_ulps($5)):(strcol(2) eq "mine" ? "mine" : strcol(1) eq "cpu" && is_serial(strcol(2)) ? \
             "1 thread" : "") with labels left offset 1.2, 0 font ",11", \
         for [m in METHODS] keyentry with points ls style(m) ps 1 lw 2 title (panel == 1 ? m : "") noenhanced
}
unset multiplot
