for (const block of document.querySelectorAll(".table")) {
  const body = block.querySelector("tbody");
  const rows = [...body.rows];

  block.querySelector("input")?.addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => text.includes(word));
    }
    const found = rows.filter((row) => !row.hidden).length;
    block.querySelector("output").value = `${found} of ${rows.length} rows`;
  });

  const headings = [...block.querySelectorAll("th")];
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const compare = heading.classList.contains("number")
        ? (a, b) => a.replaceAll(",", "") - b.replaceAll(",", "")
        : new Intl.Collator("en", { numeric: true }).compare;
      const text = (row) => row.cells[column].textContent;
      const emptyLast = (a, b) => !text(a) - !text(b);
      body.append(...rows.sort((a, b) => emptyLast(a, b) || sign * compare(text(a), text(b))));
    });
  });
}

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", async () => {
    const passage = button.parentElement.nextElementSibling;
    getSelection().selectAllChildren(passage);
    await navigator.clipboard.writeText(passage.innerText);
    button.textContent = "Copied";
  });
}

const markCurrent = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const link = document.querySelector(`nav a[href="#${target.id}"]`);
      link.ariaCurrent = isIntersecting ? "true" : null;
    }
  },
  { rootMargin: "-30% 0px -69% 0px" },
);
for (const part of document.querySelectorAll("header, section")) markCurrent.observe(part);
