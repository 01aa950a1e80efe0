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
			time.Sleep(5 * patience) // so that the helpers must be woken
		}
		var taken [size][]int
		pool.Run(count, func(member, task int) { taken[member] = append(taken[member], task) })
		all := slices.Concat(taken[:]...)
		if slices.Sort(all); len(all) != count || len(slices.Compact(all)) != count {
			t.Fatalf("%d tasks ran as %v", count, taken)
		}
	}
}

func TestMembersBeginWithTheirOwnShares(t *testing.T) {
	const size, each = 3, 4
	pool := New(size)
	defer pool.Close()
	var taken [size][]int
	var begun sync.WaitGroup
	begun.Add(size)
	pool.Run(size*each, func(member, task int) {
		if taken[member] = append(taken[member], task); len(taken[member]) == 1 {
			begun.Done()
			begun.Wait()
		}
	})
	for member, tasks := range taken {
		if tasks[0] != member*each {
			t.Errorf("member %d took %v", member, tasks)
		}
	}
}

func TestHelperPanicReachesTheCaller(t *testing.T) {
	pool := New(2)
	defer pool.Close()
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	helped := make(chan struct{}, 2)
	pool.Run(2, func(member, _ int) {
		if member == 0 {
			<-helped
			return
		}
		helped <- struct{}{}
		panic("broken")
	})
}
