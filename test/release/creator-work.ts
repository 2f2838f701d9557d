/** What a creator wrote and ran. Every line of a work holds the work's name, so that its bills can be told from the rest. */
export const INPUTS = {
  "episode.txt": "Ana: The episode begins.\nBen: This episode line is retaken.\nAna: The episode ends.\n",
  "sequel.txt": "Ana: The episode begins.\nBen: The sequel goes on.\n",
  "book.md": "# The book opens\n\nThe book is short.\n\nThe book has rain.\n\n# The book closes\n\nThe book is over.\n",
  "sheet.csv":
    "name,text,voice,prompt,model\none,The sheet says one.,studio,,\ntwo,The sheet says two.,studio,,\nart,,,The sheet at night,spare\n",
  "leaflet.md": "# The leaflet\n\nThe leaflet is old.\n",
  "list.csv": "name,text,voice\nold,The list is old.,studio\n",
};

const CAST = "--voice Ana=studio --voice Ben=studio";

export const COMMANDS = {
  episode: `dialogue episode.txt -o episode.mp3 ${CAST} --yes`,
  sequel: `dialogue sequel.txt -o sequel.mp3 ${CAST} --yes`,
  book: "narrate book.md -o book --voice reader --gap 0.1 --yes",
  sheet: "batch sheet.csv -o sheet --yes",
  // The jobs of these three have expired.
  greeting: "say greeting -o greeting.wav --voice studio --yes",
  leaflet: "narrate leaflet.md -o leaflet --voice reader --gap 0.1 --yes",
  list: "batch list.csv -o list --yes",
};
