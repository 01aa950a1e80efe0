package workerpool

import (
	"slices"
	"sync"
	"testing"
	"time"
)

func TestEachTaskRunsOnce(t *testing.T) {
	const size = 4
	pool := New(size)
	defer pool.Close()
	for count := range 300 {
		if count%100 == 0 {
			time.Sleep(5 * spinTime) // so that the workers must be woken
		}
		var taken [size][]int
		pool.Run(count, func(worker, task int) { taken[worker] = append(taken[worker], task) })
		all := slices.Concat(taken[:]...)
		if slices.Sort(all); len(all) != count || len(slices.Compact(all)) != count {
			t.Fatalf("%d tasks ran as %v", count, taken)
		}
	}
}

func TestWorkersBeginWithTheirOwnShares(t *testing.T) {
	const size, each = 3, 4
	pool := New(size)
	defer pool.Close()
	var taken [size][]int
	var begun sync.WaitGroup
	begun.Add(size)
	pool.Run(size*each, func(worker, task int) {
		if taken[worker] = append(taken[worker], task); len(taken[worker]) == 1 {
			begun.Done()
			begun.Wait()
		}
	})
	for worker, tasks := range taken {
		if tasks[0] != worker*each {
			t.Errorf("worker %d took %v", worker, tasks)
		}
	}
}

func TestWorkerPanicReachesTheCaller(t *testing.T) {
	pool := New(2)
	defer pool.Close()
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	helped := make(chan struct{}, 2)
	pool.Run(2, func(worker, _ int) {
		if worker == 0 {
			<-helped
			return
		}
		helped <- struct{}{}
		panic("broken")
	})
}
