package search

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
)

const (
	k1, b = 1.2, 0.75 // BM25's usual parameters

	countBits = 4
	maxCount  = 1<<countBits - 1

	queryBytes = 16_000
	queryTerms = 64 // a longer query is cut to those that weigh most
	hintWeight = 0.3
	stopWeight = 0.1

	fusionDepth = 50 // of each ranking
	fusionK     = 60
)

// An Index holds one collection's passages. Rank may read it from many goroutines while nothing
// changes it.
type Index struct {
	numbers  []int64 // of the passages, ascending; all else goes by a passage's place here
	lengths  []float32
	gone     []bool
	total    float64            // of the lengths
	postings map[term]*[]uint32 // each is a place, and the term's count there
	vectors  vectors
}

// Len counts the passages, the dropped ones too.
func (x *Index) Len() int { return len(x.numbers) }

// Add takes a passage's terms. Its number must be above all earlier ones.
func (x *Index) Add(number int64, terms []byte) {
	if x.postings == nil {
		x.postings = map[term]*[]uint32{}
	}
	place, length := uint32(len(x.numbers)), 0
	for ; len(terms) >= termBytes; terms = terms[termBytes:] {
		t, count := readTerm(terms)
		list := x.postings[t]
		if list == nil {
			list = new([]uint32)
			x.postings[t] = list
		}
		*list = append(*list, place<<countBits|uint32(count))
		length += int(count)
	}
	x.numbers, x.lengths, x.gone = append(x.numbers, number), append(x.lengths, float32(length)), append(x.gone, false)
	x.total += float64(length)
}

// Drop keeps a passage from being found.
func (x *Index) Drop(number int64) {
	if place, ok := slices.BinarySearch(x.numbers, number); ok {
		x.gone[place] = true
	}
}

// A Query is any text. Nothing in it is syntax.
type Query struct {
	Text   string
	Hint   string // more words, which count for less
	Vector []byte // from Quantize; nil to go by the words alone
}

// A Hit is a passage that was found.
type Hit struct {
	Index  int // among those that were searched
	Number int64
	Score  float64
	place  int
}

// Rank returns the best passages of several collections, ranked as if they were one.
func Rank(indexes []*Index, q Query, limit int) []Hit {
	if q.Vector == nil {
		return byWords(indexes, q, limit)
	}
	// Reciprocal rank fusion, which needs no common scale for the two scores.
	depth := max(limit, fusionDepth)
	sums := map[Hit]float64{}
	add := func(hits []Hit) {
		for rank, hit := range hits {
			share := 1 / float64(fusionK+rank+1)
			if !indexes[hit.Index].vectors.has(hit.place) { // it must not lose for being new
				share *= 2
			}
			hit.Score = 0
			sums[hit] += share
		}
	}
	add(byWords(indexes, q, depth))
	add(byVector(indexes, q.Vector, depth))
	best := topHits{size: limit}
	for hit, sum := range sums {
		hit.Score = sum
		best.offer(hit)
	}
	return best.hits
}

func byWords(indexes []*Index, q Query, limit int) []Hit {
	passages, total := 0.0, 0.0
	for _, x := range indexes {
		passages, total = passages+float64(x.Len()), total+x.total
	}
	terms, weights := weigh(indexes, q, passages)
	best, slope := topHits{size: limit}, float32(k1*b*passages/total)
	for i, x := range indexes {
		scores := make([]float32, x.Len())
		for _, t := range terms {
			if list := x.postings[t]; list != nil {
				weight := float32(weights[t] * (k1 + 1))
				for _, posting := range *list {
					place, count := posting>>countBits, float32(posting&maxCount)
					scores[place] += weight * count / (count + k1*(1-b) + slope*x.lengths[place])
				}
			}
		}
		for place, score := range scores {
			if score > 0 && !x.gone[place] {
				best.offer(Hit{i, x.numbers[place], float64(score), place})
			}
		}
	}
	return best.hits
}

// weigh returns the query's terms that occur anywhere, the weightiest first.
func weigh(indexes []*Index, q Query, passages float64) ([]term, map[term]float64) {
	var analyzer Analyzer
	weights := map[term]float64{}
	for _, t := range analyzer.terms(Clip(q.Hint, queryBytes)) {
		weights[t] = hintWeight
	}
	for _, t := range analyzer.terms(Clip(q.Text, queryBytes)) {
		weights[t] = 1
	}
	for t := range weights {
		holders := 0.0
		for _, x := range indexes {
			if list := x.postings[t]; list != nil {
				holders += float64(len(*list))
			}
		}
		if weights[t] *= math.Log(1 + (passages-holders+0.5)/(holders+0.5)); holders == 0 {
			delete(weights, t)
		} else if slices.Contains(stopTerms(), t) {
			weights[t] *= stopWeight
		}
	}
	terms := slices.SortedFunc(maps.Keys(weights), func(s, t term) int { return cmp.Or(cmp.Compare(weights[t], weights[s]), cmp.Compare(s, t)) })
	return terms[:min(len(terms), queryTerms)], weights
}

// stopTerms are the words that make a question. They are rare in documents, and so would seem telling.
var stopTerms = sync.OnceValue(func() []term {
	return new(Analyzer).terms(`a an and are as at be but by can could did do does for from had has have how i if in is it its me my
		of on or our please s should so that the their them there they this to was we what when where which who why with would you your`)
})

// topHits keeps the best hits in order. Among equals the newer passage wins.
type topHits struct {
	size int
	hits []Hit
}

func (p *topHits) offer(hit Hit) {
	if len(p.hits) == p.size && hit.Score < p.hits[p.size-1].Score {
		return
	}
	at, _ := slices.BinarySearchFunc(p.hits, hit, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Index, b.Index), cmp.Compare(b.place, a.place))
	})
	p.hits = slices.Insert(p.hits, at, hit)
	p.hits = p.hits[:min(len(p.hits), p.size)]
}
