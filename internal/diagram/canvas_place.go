package diagram

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

// Sizes in CSS pixels. Those of a card's parts agree with web/src/canvas/canvas.css.
const (
	cardWidth    = 280
	cardMargin   = 12
	headHeight   = 50
	textHeight   = 17
	rowHeight    = 23
	cardPadding  = 8
	toolRows     = 3
	stopHeight   = 24
	labelHeight  = 24
	innerPadding = 24
	flowGap      = 72
	portGap      = 56
	letterWidth  = 6.6
)

func (c *Card) measure() {
	rows := min(len(c.Reads), 1) + min(len(c.Fills), 1) + min(len(c.Terms), 1) + min(len(c.Limits), 1) + min(len(c.Tools), toolRows)
	for i, t := range c.Tools {
		if shown := len(c.Tools) <= toolRows || i < toolRows-1; shown && t.Limits != "" {
			rows++
		}
	}
	body := rows * rowHeight
	if c.Cron != nil {
		body += textHeight*2 + 4
	} else if c.Text != "" {
		body += textHeight*min(2, 1+utf8.RuneCountInString(c.Text)/40) + 4
	}
	if c.Width, c.Height = cardWidth, headHeight; body > 0 {
		c.Height += body + cardPadding
	}
}

func stopWidth(text string) float64 {
	return 72 + letterWidth*float64(utf8.RuneCountInString(brief(text)))
}

func labelWidth(label string) float64 { return 40 + letterWidth*float64(utf8.RuneCountInString(label)) }

// enclose lays out a container's sheet below its head, and makes the card large enough.
func (p *painter) enclose(s *sheet) {
	l, card := lay(&s.graph), s.within
	card.Width = max(card.Width, int(l.width)) + 2*innerPadding
	p.settle(s, l, (float64(card.Width)-l.width)/2, float64(card.Height+cardPadding))
	card.Height += cardPadding + int(l.height) + innerPadding
}

// An anchor is where a way meets the top or the bottom of a card.
type anchor struct {
	points  [][2]int
	towards float64
}

// settle gives a sheet's cards, stops and ways their places.
func (p *painter) settle(s *sheet, l *layout, left, top float64) {
	place := func(b *box, width, height int) Place {
		return Place{int(left+b.x) - width/2, int(top + b.row.top), width, height}
	}
	for n, card := range s.cards {
		card.Place = place(n.box, card.Width, card.Height)
	}
	// end names one end of a way. A stop there belongs to the card at the other, or else to the container.
	end := func(b *box, id string, owner *Card) (string, Place) {
		if card := s.cards[b.node]; card != nil {
			return card.ID, card.Place
		}
		stop := s.stops[b.node]
		at := place(b, int(stopWidth(stop.Text)), stopHeight)
		stop.ID, stop.Card, stop.Place, p.Stops = id, s.within.ID, at, append(p.Stops, stop)
		if owner != nil {
			stop.Card, stop.X, stop.Y = owner.ID, at.X-owner.X, at.Y-owner.Y
		}
		return id, at
	}
	type side struct {
		card   *Card
		bottom bool
	}
	anchors := map[side][]anchor{}
	for _, r := range l.routes {
		way, boxes := s.ways[r.edge], slices.Clone(r.boxes)
		if r.upward {
			slices.Reverse(boxes)
		}
		first, last := boxes[0], boxes[len(boxes)-1]
		if last.node != r.to {
			s.stops[last.node] = &Stop{Kind: "jump", Text: brief(r.to.title)}
		}
		var from, to Place
		way.From, from = end(first, way.ID+"/from", nil)
		way.To, to = end(last, way.ID+"/to", s.cards[first.node])
		point := func(x, y float64) [2]int { return [2]int{int(left+x) - from.X, int(top+y) - from.Y} }
		var counts []int // of points, by box
		for i, b := range boxes {
			near, far := b.row.top, b.row.top+b.row.height
			switch {
			case i == 0:
				near += float64(from.Height)
			case b == last:
				far = near + float64(to.Height)
			case b == r.slot || b.row.height <= labelHeight:
				near, far = b.y, b.y
			}
			points := [][2]int{point(b.x, near), point(b.x, far)}
			switch {
			case r.upward && i == 0:
				points = [][2]int{point(b.x, b.row.top)}
			case r.upward && b == last:
				points = [][2]int{point(b.x, b.row.top+b.row.height), points[1]}
			case r.upward:
				slices.Reverse(points)
			case b == last:
				points = points[:1]
			}
			if b == r.slot {
				way.Middle = len(way.Points)
			}
			points = slices.Compact(points)
			way.Points, counts = append(way.Points, points...), append(counts, len(points))
		}
		if card := s.cards[first.node]; card != nil && way.Kind != "dependency" {
			anchors[side{card, !r.upward}] = append(anchors[side{card, !r.upward}], anchor{way.Points[:counts[0]], boxes[1].x})
		}
		if card := s.cards[last.node]; card != nil {
			anchors[side{card, r.upward}] = append(anchors[side{card, r.upward}], anchor{way.Points[len(way.Points)-counts[len(counts)-1]:], boxes[len(boxes)-2].x})
		}
		p.Ways = append(p.Ways, way)
	}
	for side, all := range anchors {
		slices.SortStableFunc(all, func(a, b anchor) int { return cmp.Compare(a.towards, b.towards) })
		gap := min(portGap, float64(side.card.Width)/float64(len(all)+1))
		for i, a := range all {
			for j := range a.points {
				a.points[j][0] += int(gap * (float64(i) - float64(len(all)-1)/2))
			}
		}
	}
}
