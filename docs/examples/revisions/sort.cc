// Shell's sort, which counts its comparisons.
#include <cstdio>

const int count = 20000;
unsigned numbers[count];

int main() {
  unsigned state = 1;
  for (unsigned& number : numbers) number = state = state * 1664525 + 1013904223;
  long comparisons = 0;
  for (int gap = count; gap > 1;) {
    gap = gap < 5 ? 1 : gap * 4 / 9;
    for (int next = gap; next < count; next++) {
      unsigned number = numbers[next];
      int at = next;
      for (; at >= gap && (comparisons++, numbers[at - gap] > number); at -= gap) {
        numbers[at] = numbers[at - gap];
      }
      numbers[at] = number;
    }
  }
  std::printf("%ld comparisons\n", comparisons);
}
