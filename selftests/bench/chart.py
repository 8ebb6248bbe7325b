"""Draws the results on standard input as an SVG: each ratio, as a share of its limit."""
import html
import json
import sys

LEFT, LIMIT_WIDTH, ROW, TOP = 400, 280, 24, 44
rows = [json.loads(line) for line in sys.stdin]
bottom = TOP + ROW * len(rows)

print(f'<svg xmlns="http://www.w3.org/2000/svg" width="860" height="{bottom + 12}" '
      'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>')
print('<text x="12" y="24" font-weight="bold">Ours / peer, against the limit. '
      'Shorter is better.</text>')
for number, row in enumerate(rows):
    y, share = TOP + ROW * number, row["ratio"] / row["limit"]
    width = LIMIT_WIDTH * min(share, 1.3)
    print(f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">'
          f'{html.escape(row["work"])} ({row["where"]})</text>'
          f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="16" '
          f'fill="{"#3572a5" if share <= 1 else "#c8553d"}"/>'
          f'<text x="{LEFT + max(width, LIMIT_WIDTH) + 8:.0f}" y="{y + 13}">'
          f'{row["ratio"]:.2f} of {row["limit"]:.2f}</text>')
print(f'<path d="M{LEFT + LIMIT_WIDTH} {TOP - 8}V{bottom}" stroke="black" stroke-dasharray="4"/>'
      f'<text x="{LEFT + LIMIT_WIDTH}" y="{TOP - 14}" text-anchor="middle">limit</text></svg>')
