package search

import (
	"math"
	"math/bits"
	"slices"
)

// Past exactProducts, a scan first narrows the passages down to the candidates whose dimensions lie
// on the same sides of the mean as the query's. That takes one instruction for 64 dimensions.
const (
	exactProducts = 8_000_000
	candidates    = 2000
)

// Quantize returns an embedding's stored form: a signed byte for each dimension.
func Quantize(embedding []float32) []byte {
	peak := math.SmallestNonzeroFloat32
	for _, v := range embedding {
		peak = max(peak, math.Abs(float64(v)))
	}
	vector := make([]byte, len(embedding))
	for i, v := range embedding {
		vector[i] = byte(int8(math.Round(float64(v) / peak * math.MaxInt8)))
	}
	return vector
}

type vectors struct {
	places []int // ascending
	values [][]byte
	norms  []float32
	mean   []int8   // nil while a full scan is cheap
	signs  []uint64 // the same number of words for each vector
}

func (v *vectors) has(place int) bool {
	_, ok := slices.BinarySearch(v.places, place)
	return ok
}

// AddVector gives a passage its vector, which the index keeps. Numbers must ascend.
func (x *Index) AddVector(number int64, vector []byte) {
	v := &x.vectors
	place, known := slices.BinarySearch(x.numbers, number)
	if !known || len(v.values) > 0 && len(vector) != len(v.values[0]) {
		return
	}
	v.places, v.values, v.norms = append(v.places, place), append(v.values, vector), append(v.norms, length(vector))
	if v.mean != nil {
		v.signs = v.appendSigns(v.signs, vector)
	} else if len(v.values) > candidates && len(v.values)*len(vector) > exactProducts {
		v.centre()
	}
}

func (v *vectors) centre() {
	sums := make([]int, len(v.values[0]))
	for _, vector := range v.values {
		for i, value := range vector {
			sums[i] += int(int8(value))
		}
	}
	for _, sum := range sums {
		v.mean = append(v.mean, int8(sum/len(v.values)))
	}
	for _, vector := range v.values {
		v.signs = v.appendSigns(v.signs, vector)
	}
}

func (v *vectors) appendSigns(signs []uint64, vector []byte) []uint64 {
	for from := 0; from < len(vector); from += 64 {
		var word uint64
		for i, value := range vector[from:min(from+64, len(vector))] {
			word = word<<1 | uint64(int64(v.mean[from+i])-int64(int8(value)))>>63
		}
		signs = append(signs, word)
	}
	return signs
}

// near returns a test for the vectors that are worth comparing in full.
func (v *vectors) near(query []byte) func(i int) bool {
	if v.mean == nil {
		return func(int) bool { return true }
	}
	wanted := v.appendSigns(nil, query)
	distances, counts := make([]uint16, len(v.values)), make([]int, len(query)+1)
	for i := range distances {
		distance := 0
		for j, word := range v.signs[i*len(wanted):][:len(wanted)] {
			distance += bits.OnesCount64(word ^ wanted[j])
		}
		distances[i] = uint16(distance)
		counts[distance]++
	}
	reach := 0
	for taken := counts[0]; taken < candidates; taken += counts[reach] {
		reach++
	}
	return func(i int) bool { return int(distances[i]) <= reach }
}

func byVector(indexes []*Index, query []byte, limit int) []Hit {
	best := topHits{size: limit}
	for at, x := range indexes {
		v := &x.vectors
		if len(v.values) == 0 || len(v.values[0]) != len(query) {
			continue
		}
		near := v.near(query)
		for i, place := range v.places {
			if near(i) && !x.gone[place] {
				best.offer(Hit{at, x.numbers[place], float64(float32(dot(query, v.values[i])) / v.norms[i]), place})
			}
		}
	}
	return best.hits
}

func length(vector []byte) float32 { return max(float32(math.Sqrt(float64(dot(vector, vector)))), 1) }

func dot(x, y []byte) (sum int32) {
	y = y[:len(x)]
	for i := range x {
		sum += int32(int8(x[i])) * int32(int8(y[i]))
	}
	return sum
}
