import java.io.*;
import java.nio.charset.StandardCharsets;
import uk.ac.cam.ch.wwmm.opsin.*;

/** Writes OPSIN's SMILES for each line's name: empty if it has none, after "?" if it has doubts. */
class ParseNames {
    public static void main(String[] arguments) throws IOException {
        NameToStructure parser = NameToStructure.getInstance();
        var names = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String name; (name = names.readLine()) != null; ) {
            OpsinResult result = parser.parseChemicalName(name);
            String smiles = result.getSmiles();
            boolean isSure = result.getWarnings().isEmpty();
            System.out.println(smiles == null ? "" : (isSure ? "" : "?") + smiles);
        }
    }
}
