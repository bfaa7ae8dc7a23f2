package runner

import "time"

// workerIdleTime is how long a goroutine stays for another job.
const workerIdleTime = 50 * time.Millisecond

// A workerPool gives each job a goroutine at once, and one that has just finished a job if it can. Growing
// a new goroutine's stack takes as long as a short job.
type workerPool chan func()

func (p workerPool) start(job func()) {
	select {
	case p <- job:
	default:
		go p.work(job)
	}
}

func (p workerPool) work(job func()) {
	for idle := time.NewTimer(workerIdleTime); ; {
		job()
		idle.Reset(workerIdleTime)
		select {
		case job = <-p:
		case <-idle.C:
			return
		}
	}
}
