package data_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"strings"
	"testing"

	"pawl/internal/gateway/gatewaytest"
)

// photo is 80 × 40, and white in its top left quarter, with an EXIF orientation.
func photo(orientation byte) string {
	picture := image.NewGray(image.Rect(0, 0, 80, 40))
	draw.Draw(picture, image.Rect(0, 0, 40, 20), image.White, image.Point{}, draw.Src)
	var data bytes.Buffer
	_ = jpeg.Encode(&data, picture, nil)
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00"
	return data.String()[:2] + exif + data.String()[2:]
}

func TestAPhotoIsResizedAsItIsShown(t *testing.T) {
	p := gatewaytest.New(t, "")
	for orientation, white := range map[byte]image.Point{1: {0, 0}, 2: {19, 0}, 3: {19, 9}, 4: {0, 9}, 5: {0, 0}, 6: {9, 0}, 7: {9, 19}, 8: {0, 19}} {
		p.Want("data.resize", `{"width":20,"height":20,"name":"a.png","file":`+p.Give("a.jpg", "image/jpeg", photo(orientation))+`}`, `"media_type":"image/png"`)
		_, content := last(p)
		got, _, err := image.Decode(strings.NewReader(content))
		if size := map[bool]image.Point{true: {20, 10}, false: {10, 20}}[orientation < 5]; err != nil || got.Bounds().Size() != size {
			t.Fatalf("orientation %d is not %v: %v", orientation, size, err)
		} else if light := color.GrayModel.Convert(got.At(white.X, white.Y)).(color.Gray).Y; light < 240 {
			t.Errorf("orientation %d: the corner %v has %d", orientation, white, light)
		}
	}
	file := p.Give("b.jpeg", "image/jpeg", photo(1))
	p.Want("data.resize", `{"width":500,"file":`+file+`}`, `"name":"b.jpg"`, `"height":40,"width":80`)
	p.Want("data.resize", `{"width":30,"height":30,"crop":true,"file":`+file+`}`, `"height":30,"width":30`)
	p.Want("data.resize", `{"width":30,"crop":true,"file":`+file+`}`, "rejected crop needs both")
	p.Want("data.resize", `{"name":"b.bmp","file":`+file+`}`, "rejected", ".png or .jpg")
	p.Want("data.resize", `{"file":`+p.Give("c.jpg", "", "text")+`}`, "rejected", "not a picture")
	p.Want("data.resize", `{"file":`+p.Give("d.gif", "", "GIF89a\xff\xff\xff\xff\x00\x00\x00")+`}`, "rejected", "65535 × 65535")
}

func TestBase64BecomesAFileAndBack(t *testing.T) {
	p := gatewaytest.New(t, "")
	for _, written := range []string{"iVBORw0KGgr/+w==", `iVBORw0K\r\nGgr_-w`, "data:image/png;base64,iVBORw0KGgr/+w=="} {
		p.Want("data.write", `{"name":"a.png","base64":"`+written+`"}`, `"media_type":"image/png","name":"a.png","size":10`)
		file, _ := last(p)
		p.Want("data.read", `{"format":"base64","file":`+file+`}`, `done {"base64":"iVBORw0KGgr/+w=="}`)
	}
	p.Want("data.write", `{"name":"a.png","base64":"data:text/plain,hello"}`, "rejected", "is not Base64")
}
