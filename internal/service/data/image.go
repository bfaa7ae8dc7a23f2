package data

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // so that Decode reads it
	"image/jpeg"
	"image/png"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/bep/imagemeta"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/webp" // likewise
	"golang.org/x/sync/semaphore"

	"pawl/internal/service"
	"pawl/internal/value"
)

const maxPixels = 64_000_000

// pixels bounds the memory of all the pictures that are being resized.
var pixels = semaphore.NewWeighted(maxPixels)

type resizeSettings struct {
	Name   string `json:"name"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Crop   bool   `json:"crop"`
}

func (c *client) resize(ctx context.Context, in resizeSettings, content map[string]any) (map[string]any, error) {
	f, err := c.source(ctx, content)
	if err != nil {
		return nil, err
	} else if in.Crop && (in.Width == 0 || in.Height == 0) {
		return nil, errors.New("crop needs both width and height")
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(f.Data))
	if err != nil || size.Width == 0 || size.Height == 0 {
		return nil, fmt.Errorf("%s is not a picture in PNG, JPEG, GIF or WebP", value.Brief(f.Name))
	} else if size.Width > maxPixels/size.Height {
		return nil, fmt.Errorf("%s has %d × %d pixels, and the limit is 64 million", value.Brief(f.Name), size.Width, size.Height)
	}
	weight := int64(max(size.Width*size.Height, in.Width*in.Height))
	if err := pixels.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	defer pixels.Release(weight)
	picture, _, err := image.Decode(bytes.NewReader(f.Data))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", value.Brief(f.Name), err)
	}
	if in.Name == "" {
		in.Name = strings.TrimSuffix(f.Name, path.Ext(f.Name)) + cmp.Or(map[string]string{"jpeg": ".jpg"}[format], ".png")
	}
	resized := in.apply(picture, orientation(f.Data, format))
	data, err := encodePicture(resized, in.Name)
	if err != nil {
		return nil, err
	}
	file, err := service.Keep(ctx, in.Name, "", data)
	width, height := strconv.Itoa(resized.Rect.Dx()), strconv.Itoa(resized.Rect.Dy())
	return map[string]any{"file": file, "width": json.Number(width), "height": json.Number(height)}, err
}

// upright has, for each EXIF orientation, the matrix that turns a picture about its centre as it is shown.
var upright = map[uint16][4]float64{
	1: {1, 0, 0, 1}, 2: {-1, 0, 0, 1}, 3: {-1, 0, 0, -1}, 4: {1, 0, 0, -1},
	5: {0, 1, 1, 0}, 6: {0, -1, 1, 0}, 7: {0, -1, -1, 0}, 8: {0, 1, -1, 0},
}

// orientation is needed since a phone stores a photo as its sensor saw it. Browsers ignore metadata that they cannot read.
func orientation(data []byte, format string) [4]float64 {
	turn := upright[1]
	if format != "jpeg" {
		return turn
	}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: imagemeta.JPEG, Sources: imagemeta.EXIF,
		HandleTag: func(tag imagemeta.TagInfo) error {
			if number, _ := tag.Value.(uint16); tag.Tag == "Orientation" && tag.Namespace == "IFD0" {
				turn = cmp.Or(upright[number], turn)
			}
			return nil
		},
	})
	return turn
}

func (in resizeSettings) apply(picture image.Image, turn [4]float64) *image.RGBA {
	from := picture.Bounds()
	width, height := float64(from.Dx()), float64(from.Dy())
	if turn[0] == 0 {
		width, height = height, width
	}
	across, down := cmp.Or(float64(in.Width), width)/width, cmp.Or(float64(in.Height), height)/height
	scale := min(across, down, 1)
	to := image.Rect(0, 0, max(1, int(math.Round(width*scale))), max(1, int(math.Round(height*scale))))
	if in.Crop {
		to = image.Rect(0, 0, in.Width, in.Height)
	}
	scale = max(float64(to.Dx())/width, float64(to.Dy())/height) // so that rounding leaves no empty edge
	a, b, c, d := turn[0]*scale, turn[1]*scale, turn[2]*scale, turn[3]*scale
	x, y := float64(from.Min.X+from.Max.X)/2, float64(from.Min.Y+from.Max.Y)/2
	resized := image.NewRGBA(to)
	centred := f64.Aff3{a, b, float64(to.Dx())/2 - a*x - b*y, c, d, float64(to.Dy())/2 - c*x - d*y}
	draw.BiLinear.Transform(resized, centred, picture, from, draw.Src, nil)
	return resized
}

func encodePicture(picture *image.RGBA, name string) (_ []byte, err error) {
	var out bytes.Buffer
	switch strings.ToLower(path.Ext(name)) {
	case ".png":
		err = png.Encode(&out, picture)
	case ".jpg", ".jpeg": // in which what is transparent would be black
		paper := image.NewRGBA(picture.Rect)
		draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(paper, paper.Rect, picture, image.Point{}, draw.Over)
		err = jpeg.Encode(&out, paper, &jpeg.Options{Quality: 85})
	default:
		err = fmt.Errorf("%s must end in .png or .jpg", value.Brief(name))
	}
	return out.Bytes(), err
}
