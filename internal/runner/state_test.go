package runner

import "testing"

func after(s state, in input) *lifecycle {
	l := &lifecycle{}
	l.begin(s)
	l.on(in)
	return l
}

func TestADriverNeverGoesBackOnAClaimAShutdownOrARelease(t *testing.T) {
	for s := claiming; int(s) < len(transitions); s++ {
		for in := range inputs {
			switch next := after(s, in); {
			case s != claiming && next.is(claiming):
				t.Errorf("input %d makes state %d claim its run again", in, s)
			case s >= released && !next.is(s):
				t.Errorf("input %d revives a driver that ended in state %d", in, s)
			case (s == draining || in == shutdown) && (next.is(claiming) || next.is(running) || next.is(resting)):
				t.Errorf("input %d lets state %d start work during a shutdown", in, s)
			case s < released && (in == savedRelease || in == savedYield) != next.gaveUp():
				t.Errorf("after input %d, state %d is wrong about owning its run", in, s)
			case s < released && in == savedYield && !next.wantsSlot():
				t.Errorf("state %d yields without queueing for a slot", s)
			}
		}
	}
}
