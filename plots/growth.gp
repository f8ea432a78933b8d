# The headline: how the main methods' errors grow, on random values and on equal ones, with each line labelled.
SHOWN = "exact kahan pairwise shuffle tree sequential mine"
FOUND = ""
set table $unused
plot MEDIANS using (0) with table if (position(SHOWN, strcol(2)) && (FOUND = with(FOUND, strcol(1)), note_size(3)))
unset table
if (most == 0) { exit }

PANELS = (position(FOUND, "uniform") ? "uniform" : "").(position(FOUND, "constant") ? " constant" : "")
PANELS = PANELS eq "" ? word(FOUND, 1) : PANELS
is_row(data, method) = strcol(1) eq data && strcol(2) eq method
top = 10
set table $unused
plot MEDIANS using (0) with table \
    if (position(PANELS, strcol(1)) && position(SHOWN, strcol(2)) && (top = shown_ulps($6) > top ? shown_ulps($6) : top, 1))
unset table

WIDTH = words(PANELS) == 1 ? 720 : 1100; HEIGHT = 480
set terminal svg size WIDTH, HEIGHT dynamic font "Helvetica,Arial,sans-serif,15" background "white"
set output OUTPUT
set multiplot layout 1, words(PANELS) title "How the error of a sum of ".SERIES." values grows" font ",19" \
    margins 100. / WIDTH, 1 - 110. / WIDTH, 65. / HEIGHT, 1 - 80. / HEIGHT spacing 170. / WIDTH, 0
eval SIZE_AXIS
set xrange [least / 1.1:most * 1.1]
set yrange [LEAST_ULPS / 1.5:top * 3]
set ytics 10.**(2 * ceil((log10(top) + 3) / 16))
eval ULPS_AXIS
LINE = (log10(top) + 2.7) / 20 # the height of a label, in powers of ten
array LAST[words(SHOWN)]

do for [data in PANELS] {
    unset label
    unset arrow
    set title data eq "uniform" ? "Random values in [0, 1): median and middle half of the seeds" : \
              data eq "constant" ? "Every value is 0.1" : data noenhanced font ",14"
    set ylabel data eq word(PANELS, 1) ? "Error (units in the last place)" : "" offset 1.5, 0

    # Labels go in the order of the lines' ends, each at least a line above the last.
    drawn = ""
    do for [i=1:words(SHOWN)] {
        LAST[i] = 1e99
        set table $unused
        plot MEDIANS using (0) with table if (is_row(data, word(SHOWN, i)) && (LAST[i] = log10(shown_ulps($4)), 1))
        unset table
        drawn = LAST[i] < 1e99 ? word(SHOWN, i)." ".drawn : drawn
    }
    height = -1e99
    do for [k=1:words(drawn)] {
        lowest = 1
        do for [i=2:words(SHOWN)] { lowest = LAST[i] < LAST[lowest] ? i : lowest }
        shift = height + LINE > LAST[lowest] ? height + LINE - LAST[lowest] : 0
        height = LAST[lowest] + shift
        m = word(SHOWN, lowest)
        set label m at graph 1.04, first 10**height textcolor rgb colour_of(m)
        set arrow from graph 1, first 10**LAST[lowest] to graph 1.035, first 10**height nohead lc rgb colour_of(m) lw 0.6
        LAST[lowest] = 1e99
    }

    # A loop stalls once half a last place of its sum exceeds every value: at 2^24 for values under 1, and at
    # 2^21 for 0.1.
    stall = data eq "uniform" ? 2.**25 : data eq "constant" ? 10 * 2.**21 : 1e99
    if (ACCUMULATOR eq "f32" && stall < most && position(drawn, "sequential")) {
        set arrow from first stall, graph 0 to first stall, graph 1 nohead lc rgb colour_of("sequential") dt 3
        set label "the f32 loop stalls:\nits sum stops growing" at first stall, graph 0.96 right offset -0.6, 0 \
            textcolor rgb colour_of("sequential") font ",13"
    }
    do for [m in drawn] {
        eval "set table $line_".m
        plot MEDIANS using (strcol(3).",".strcol(4).",".strcol(5).",".strcol(6)) with table if (is_row(data, m))
        unset table
    }
    plot for [m in drawn] "$line_".m using 1:(shown_ulps($3)):(shown_ulps($4)) \
             with filledcurves fc rgb colour_of(m) fs transparent solid 0.13 noborder, \
         for [m in drawn] "$line_".m using 1:(shown_ulps($2)) with linespoints ls style(m) lw 2.2 ps 0.5
}
unset multiplot
