# Starts a page of panels with one legend under them. It needs ROW_LENGTH, TITLE, and a table $rows of
# five columns, the first two of which are a panel's name and a method's. For panel i it leaves the name
# in word(PANELS, i), the rows in rows_of(i), and their methods in METHODS_OF[i].
set datafile separator whitespace
METHODS = ""; PANELS = ""
set table $unused
plot $rows using (PANELS = with(PANELS, strcol(1)), METHODS = with(METHODS, strcol(2)), 0) with table
array METHODS_OF[words(PANELS)]
rows_of(i) = sprintf("$panel%d", i)
do for [i=1:words(PANELS)] {
    found = ""
    eval "set table ".rows_of(i)
    plot $rows using (strcol(1)):(strcol(2)):(strcol(3)):(strcol(4)):(strcol(5)) \
        with table if (strcol(1) eq word(PANELS, i) && (found = with(found, strcol(2)), 1))
    METHODS_OF[i] = "" # backwards, so that the peers lie under the rest and exact on top
    do for [m in found] { METHODS_OF[i] = m." ".METHODS_OF[i] }
}
unset table

COLUMNS = words(PANELS) < ROW_LENGTH ? words(PANELS) : ROW_LENGTH
ROWS = (words(PANELS) + COLUMNS - 1) / COLUMNS
WIDTH = COLUMNS == 1 ? 800 : COLUMNS == 2 ? 960 : 1200
LEGEND = exists("NO_LEGEND") ? 0. : 62.
HEIGHT = 370 * ROWS + 40 + LEGEND
set terminal svg size WIDTH, HEIGHT dynamic font "Helvetica,Arial,sans-serif,13" background "white"
set output OUTPUT
set multiplot layout ROWS, COLUMNS title TITLE noenhanced font ",16" \
    margins 100. / WIDTH, 1 - 25. / WIDTH, (LEGEND + 70.) / HEIGHT, 1 - 75. / HEIGHT spacing 105. / WIDTH, 115. / HEIGHT
set key at screen 0.5, screen 8. / HEIGHT center bottom vertical maxrows (WIDTH > 1000 && words(METHODS) <= 12 ? 2 : 3) Left reverse \
    samplen 2.5 width -1 font ",12"
LEGEND_ENTRIES = 'for [m in METHODS] keyentry with linespoints ls style(m) title (panel == 1 ? m : "") noenhanced'
