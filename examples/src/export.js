const COLUMNS = ["name", "city", "balance"];

function cell(value) {
  const text = String(value);
  return /["\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function exportCustomers(customers) {
  const rows = customers.map((customer) => COLUMNS.map((column) => cell(customer[column])));
  return [COLUMNS, ...rows].map((row) => `${row.join(",")}\n`).join("");
}
